package io.shardjdbc.internal.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.internal.dialect.driver.Misuse;
import io.shardjdbc.internal.rows.ColumnFinder;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.rows.Forwarders;
import io.shardjdbc.internal.rows.StoredArray;
import io.shardjdbc.internal.rows.StoredClob;
import io.shardjdbc.internal.rows.StoredXml;
import io.shardjdbc.internal.rows.Streams;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.SQLXML;
import java.sql.Statement;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The result set that an application reads. Getters go straight to the node's row; hidden columns stay out of reach. */
abstract class LogicalResultSet extends ResultNavigation {
    private static final Forwarder FORWARDER = Forwarders.load(Forwarder.class);
    private static final int CHECKED_BY_NODE = Integer.MAX_VALUE;

    private final Owner owner;
    private final int visibleColumns;
    private @Nullable ColumnFinder labels;
    private @Nullable ResultSetMetaData metaData;
    private int fetchSize = -1;

    interface Forwarder {
        LogicalResultSet create(LogicalConnection connection, Owner owner, Cursor cursor, int type) throws SQLException;
    }

    /** The statement that a result came from. */
    interface Owner extends Statement {
        /** The application closed one of its results. */
        void resultClosed(LogicalResultSet result) throws SQLException;
    }

    LogicalResultSet(LogicalConnection connection, Owner owner, Cursor cursor, int type) throws SQLException {
        super(connection, cursor, type);
        this.owner = owner;
        this.visibleColumns =
                cursor().whole() != null ? CHECKED_BY_NODE : cursor().columns().getColumnCount();
    }

    static LogicalResultSet over(LogicalConnection connection, Owner owner, Cursor cursor, int type)
            throws SQLException {
        return FORWARDER.create(connection, owner, cursor, type);
    }

    ResultSet delegate() throws SQLException {
        return row();
    }

    ResultSet delegate(int column) throws SQLException {
        ResultSet row = row();
        if (column > visibleColumns) {
            throw connection.misuse(
                    Misuse.COLUMN_INDEX, "There is no column %d: the result has %d".formatted(column, visibleColumns));
        }
        return row;
    }

    @Override
    public int findColumn(String label) throws SQLException {
        if (labels == null) {
            labels = new ColumnFinder(getMetaData());
        }
        int column = labels.find(label);
        return column != ColumnFinder.ABSENT ? column : askNode(label);
    }

    /** Only the node's driver can tell apart two aliases of one table, as in {@code b.id}. */
    private int askNode(String label) throws SQLException {
        SQLException absent = connection.misuse(Misuse.COLUMN_LABEL, "The result has no column labelled " + label);
        try {
            int column = row().findColumn(label);
            if (column <= visibleColumns) {
                return column;
            }
        } catch (SQLException e) {
            absent.addSuppressed(e);
        }
        throw absent;
    }

    @Override
    public ResultSetMetaData getMetaData() throws SQLException {
        Cursor open = cursor();
        if (metaData == null) {
            metaData = LogicalColumns.of(open.columns(), connection.cluster());
        }
        return metaData;
    }

    @Override
    public @Nullable Object getObject(int column) throws SQLException {
        delegate(column);
        return connection.detach(cursor().object(column));
    }

    @Override
    public @Nullable Object getObject(int column, Map<String, Class<?>> types) throws SQLException {
        return types == null || types.isEmpty()
                ? getObject(column)
                : connection.detach(delegate(column).getObject(column, types));
    }

    @Override
    public <T> @Nullable T getObject(int column, Class<T> type) throws SQLException {
        if (type == Blob.class) {
            return type.cast(getBlob(column));
        } else if (type == Clob.class) {
            return type.cast(getClob(column));
        } else if (type == Object.class) {
            return type.cast(getObject(column));
        }
        return connection.detach(delegate(column).getObject(column, type), type);
    }

    @Override
    public @Nullable Array getArray(int column) throws SQLException {
        Array array = delegate(column).getArray(column);
        return array == null ? null : StoredArray.copyOf(array);
    }

    @Override
    public void updateArray(int column, @Nullable Array array) throws SQLException {
        ResultSet row = delegate(column);
        row.updateArray(column, array instanceof StoredArray stored ? connection.onDefaultNode(stored::on) : array);
    }

    @Override
    public @Nullable SQLXML getSQLXML(int column) throws SQLException {
        SQLXML xml = delegate(column).getSQLXML(column);
        return xml == null ? null : new StoredXml(xml.getString());
    }

    @Override
    public @Nullable Blob getBlob(int column) throws SQLException {
        ResultSet row = delegate(column);
        if (!connection.driver().usesLargeObjects()) {
            return row.getBlob(column);
        }
        long oid = row.getLong(column);
        return row.wasNull() ? null : new LargeObject(connection, oid);
    }

    @Override
    public @Nullable Clob getClob(int column) throws SQLException {
        if (!connection.driver().usesLargeObjects()) {
            return delegate(column).getClob(column);
        }
        Blob blob = getBlob(column);
        return blob == null
                ? null
                : new StoredClob(new String(Streams.bytes(blob.getBinaryStream(), Streams.TO_THE_END), UTF_8));
    }

    @Override
    public Statement getStatement() throws SQLException {
        cursor();
        return owner;
    }

    @Override
    public int getConcurrency() throws SQLException {
        ResultSet whole = cursor().whole();
        return whole == null ? CONCUR_READ_ONLY : whole.getConcurrency();
    }

    @Override
    public int getHoldability() throws SQLException {
        return getStatement().getResultSetHoldability();
    }

    @Override
    public int getFetchDirection() throws SQLException {
        return getStatement().getFetchDirection();
    }

    @Override
    public void setFetchDirection(int hint) throws SQLException {
        cursor();
    }

    @Override
    public int getFetchSize() throws SQLException {
        return fetchSize < 0 ? getStatement().getFetchSize() : fetchSize;
    }

    @Override
    public void setFetchSize(int hint) throws SQLException {
        cursor();
        fetchSize = connection.notNegative(hint, "fetch size");
    }

    @Override
    public @Nullable SQLWarning getWarnings() throws SQLException {
        cursor();
        return null;
    }

    @Override
    public void clearWarnings() throws SQLException {
        cursor();
    }

    @Override
    public void close() throws SQLException {
        if (release()) {
            owner.resultClosed(this);
        }
    }
}
