package io.shardjdbc.internal.rows;

import io.shardjdbc.internal.error.Errors;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** Result metadata that needs no connection. Immutable. */
public final class Columns extends SelfWrapper implements ResultSetMetaData {
    private final List<ResultColumn> columns;

    private Columns(List<ResultColumn> columns) {
        this.columns = List.copyOf(columns);
    }

    public static Columns of(List<ResultColumn> columns) {
        return new Columns(columns);
    }

    /** Describes a result that the driver makes up itself. */
    public static Columns of(ResultColumn... columns) {
        return new Columns(List.of(columns));
    }

    public static Columns copyOf(ResultSetMetaData metaData) throws SQLException {
        if (metaData instanceof Columns copy) {
            return copy;
        }
        List<ResultColumn> columns = new ArrayList<>();
        for (int i = 1; i <= metaData.getColumnCount(); i++) {
            columns.add(ResultColumn.read(metaData, i));
        }
        return new Columns(columns);
    }

    public Columns first(int count) {
        return new Columns(columns.subList(0, count));
    }

    public Columns map(UnaryOperator<ResultColumn> change) {
        return new Columns(columns.stream().map(change).toList());
    }

    public List<ResultColumn> list() {
        return columns;
    }

    /** The column at a position, counted from 1. */
    public ResultColumn at(int column) throws SQLException {
        checkIndex(column, columns.size());
        return columns.get(column - 1);
    }

    static void checkIndex(int column, int count) throws SQLException {
        if (column < 1 || column > count) {
            throw Errors.of("Column index %d is out of range: the result has %d".formatted(column, count), "22023", 0);
        }
    }

    @Override
    public int getColumnCount() {
        return columns.size();
    }

    @Override
    public String getColumnLabel(int column) throws SQLException {
        return at(column).label();
    }

    @Override
    public String getColumnName(int column) throws SQLException {
        return at(column).origin().column();
    }

    @Override
    public String getTableName(int column) throws SQLException {
        return at(column).origin().table();
    }

    @Override
    public String getSchemaName(int column) throws SQLException {
        return at(column).origin().schema();
    }

    @Override
    public String getCatalogName(int column) throws SQLException {
        return at(column).origin().catalog();
    }

    @Override
    public int getColumnType(int column) throws SQLException {
        return at(column).type().jdbcType();
    }

    @Override
    public String getColumnTypeName(int column) throws SQLException {
        return at(column).type().name();
    }

    @Override
    public String getColumnClassName(int column) throws SQLException {
        return at(column).type().className();
    }

    @Override
    public int getPrecision(int column) throws SQLException {
        return at(column).type().precision();
    }

    @Override
    public int getScale(int column) throws SQLException {
        return at(column).type().scale();
    }

    @Override
    public int getColumnDisplaySize(int column) throws SQLException {
        return at(column).type().displaySize();
    }

    @Override
    public int isNullable(int column) throws SQLException {
        return at(column).nullable();
    }

    @Override
    public boolean isAutoIncrement(int column) throws SQLException {
        return at(column).has(ResultColumn.AUTO_INCREMENT);
    }

    @Override
    public boolean isCaseSensitive(int column) throws SQLException {
        return at(column).has(ResultColumn.CASE_SENSITIVE);
    }

    @Override
    public boolean isSearchable(int column) throws SQLException {
        return at(column).has(ResultColumn.SEARCHABLE);
    }

    @Override
    public boolean isCurrency(int column) throws SQLException {
        return at(column).has(ResultColumn.CURRENCY);
    }

    @Override
    public boolean isSigned(int column) throws SQLException {
        return at(column).has(ResultColumn.SIGNED);
    }

    @Override
    public boolean isReadOnly(int column) throws SQLException {
        return at(column).has(ResultColumn.READ_ONLY);
    }

    @Override
    public boolean isWritable(int column) throws SQLException {
        return at(column).has(ResultColumn.WRITABLE);
    }

    @Override
    public boolean isDefinitelyWritable(int column) throws SQLException {
        return at(column).has(ResultColumn.DEFINITELY_WRITABLE);
    }
}
