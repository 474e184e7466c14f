package io.shardjdbc.internal.jdbc;

import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.jdbc.SetterCall.Setter;
import io.shardjdbc.internal.rows.Binding;
import java.math.BigDecimal;
import java.net.URL;
import java.sql.Date;
import java.sql.PreparedStatement;
import java.sql.Ref;
import java.sql.RowId;
import java.sql.SQLException;
import java.sql.Time;
import java.sql.Timestamp;
import java.util.Calendar;
import org.jspecify.annotations.Nullable;

/** The setters of single values. Mutable values are copied, since applications reuse them while filling a batch. */
abstract class ValueSetters extends TextStatement implements PreparedStatement {
    ValueSetters(LogicalConnection connection, Options options, int holdability) {
        super(connection, options, holdability, true);
    }

    abstract void set(int index, Binding binding) throws SQLException;

    final <T> void set(int index, @Nullable T value, Setter<T> setter) throws SQLException {
        set(index, new SetterCall<>(value, true, setter));
    }

    /** A copy of a value of one of the mutable classes that JDBC takes, or else the value. */
    @SuppressWarnings({"unchecked", "JavaUtilDate"}) // a clone has its original's class
    static <T> @Nullable T snapshot(@Nullable T value) {
        if (value instanceof java.util.Date date) {
            return (T) date.clone();
        } else if (value instanceof Calendar calendar) {
            return (T) calendar.clone();
        } else if (value instanceof Object[] elements) {
            return (T) elements.clone();
        }
        return value instanceof byte[] bytes ? (T) bytes.clone() : value;
    }

    @Override
    public void setNull(int index, int type) throws SQLException {
        set(index, null, (node, i, nothing) -> node.setNull(i, type));
    }

    @Override
    public void setNull(int index, int type, String typeName) throws SQLException {
        set(index, null, (node, i, nothing) -> node.setNull(i, type, typeName));
    }

    @Override
    public void setBoolean(int index, boolean value) throws SQLException {
        set(index, new SetterCall<>(value, true, PreparedStatement::setBoolean));
    }

    @Override
    public void setByte(int index, byte value) throws SQLException {
        set(index, new SetterCall<>(value, true, PreparedStatement::setByte));
    }

    @Override
    public void setShort(int index, short value) throws SQLException {
        set(index, new SetterCall<>(value, true, PreparedStatement::setShort));
    }

    @Override
    public void setInt(int index, int value) throws SQLException {
        set(index, new SetterCall<>(value, true, PreparedStatement::setInt));
    }

    @Override
    public void setLong(int index, long value) throws SQLException {
        set(index, new SetterCall<>(value, true, PreparedStatement::setLong));
    }

    @Override
    public void setFloat(int index, float value) throws SQLException {
        set(index, new SetterCall<>(value, true, PreparedStatement::setFloat));
    }

    @Override
    public void setDouble(int index, double value) throws SQLException {
        set(index, new SetterCall<>(value, true, PreparedStatement::setDouble));
    }

    @Override
    public void setBigDecimal(int index, @Nullable BigDecimal value) throws SQLException {
        set(index, value, PreparedStatement::setBigDecimal);
    }

    @Override
    public void setString(int index, @Nullable String value) throws SQLException {
        set(index, value, PreparedStatement::setString);
    }

    @Override
    public void setNString(int index, @Nullable String value) throws SQLException {
        set(index, value, PreparedStatement::setNString);
    }

    @Override
    public void setURL(int index, @Nullable URL value) throws SQLException {
        set(index, value, PreparedStatement::setURL);
    }

    @Override
    public void setRef(int index, @Nullable Ref value) throws SQLException {
        set(index, value, PreparedStatement::setRef);
    }

    @Override
    public void setRowId(int index, @Nullable RowId value) throws SQLException {
        set(index, value, PreparedStatement::setRowId);
    }

    @Override
    public void setBytes(int index, byte @Nullable [] value) throws SQLException {
        set(index, snapshot(value), PreparedStatement::setBytes);
    }

    @Override
    public void setDate(int index, @Nullable Date value) throws SQLException {
        set(index, snapshot(value), PreparedStatement::setDate);
    }

    @Override
    public void setDate(int index, @Nullable Date value, @Nullable Calendar calendar) throws SQLException {
        Calendar zone = snapshot(calendar);
        set(index, new SetterCall<>(snapshot(value), zone == null, (node, i, v) -> node.setDate(i, v, snapshot(zone))));
    }

    @Override
    public void setTime(int index, @Nullable Time value) throws SQLException {
        set(index, snapshot(value), PreparedStatement::setTime);
    }

    @Override
    public void setTime(int index, @Nullable Time value, @Nullable Calendar calendar) throws SQLException {
        Calendar zone = snapshot(calendar);
        set(index, new SetterCall<>(snapshot(value), zone == null, (node, i, v) -> node.setTime(i, v, snapshot(zone))));
    }

    @Override
    public void setTimestamp(int index, @Nullable Timestamp value) throws SQLException {
        set(index, snapshot(value), PreparedStatement::setTimestamp);
    }

    @Override
    public void setTimestamp(int index, @Nullable Timestamp value, @Nullable Calendar calendar) throws SQLException {
        Calendar zone = snapshot(calendar);
        set(
                index,
                new SetterCall<>(
                        snapshot(value), zone == null, (node, i, v) -> node.setTimestamp(i, v, snapshot(zone))));
    }
}
