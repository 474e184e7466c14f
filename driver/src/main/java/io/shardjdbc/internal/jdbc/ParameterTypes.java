package io.shardjdbc.internal.jdbc;

import io.shardjdbc.internal.node.SqlFunction;
import io.shardjdbc.internal.rows.SelfWrapper;
import java.sql.ParameterMetaData;
import java.sql.SQLException;

/** Parameter metadata that asks a node only when more than the count is wanted, and keeps no connection. */
abstract class ParameterTypes extends SelfWrapper implements ParameterMetaData {
    private final int count;

    ParameterTypes(int count) {
        this.count = count;
    }

    abstract <T> T ask(SqlFunction<ParameterMetaData, T> question) throws SQLException;

    @Override
    public int getParameterCount() {
        return count;
    }

    @Override
    public int isNullable(int parameter) throws SQLException {
        return ask(node -> node.isNullable(parameter));
    }

    @Override
    public boolean isSigned(int parameter) throws SQLException {
        return ask(node -> node.isSigned(parameter));
    }

    @Override
    public int getPrecision(int parameter) throws SQLException {
        return ask(node -> node.getPrecision(parameter));
    }

    @Override
    public int getScale(int parameter) throws SQLException {
        return ask(node -> node.getScale(parameter));
    }

    @Override
    public int getParameterType(int parameter) throws SQLException {
        return ask(node -> node.getParameterType(parameter));
    }

    @Override
    public String getParameterTypeName(int parameter) throws SQLException {
        return ask(node -> node.getParameterTypeName(parameter));
    }

    @Override
    public String getParameterClassName(int parameter) throws SQLException {
        return ask(node -> node.getParameterClassName(parameter));
    }

    @Override
    public int getParameterMode(int parameter) throws SQLException {
        return ask(node -> node.getParameterMode(parameter));
    }
}
