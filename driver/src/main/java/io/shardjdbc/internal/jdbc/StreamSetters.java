package io.shardjdbc.internal.jdbc;

import static io.shardjdbc.internal.rows.Streams.TO_THE_END;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.rows.Streams;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.Reader;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.NClob;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Types;
import org.jspecify.annotations.Nullable;

/** The setters of streams and LOBs. Each is read at once, since its content may go to several nodes. */
abstract class StreamSetters extends ValueSetters {
    StreamSetters(LogicalConnection connection, Options options, int holdability) {
        super(connection, options, holdability);
    }

    private static @Nullable String text(@Nullable Reader reader, long length) throws SQLException {
        return reader == null ? null : Streams.text(reader, length);
    }

    @Override
    public void setBinaryStream(int index, @Nullable InputStream stream, long length) throws SQLException {
        set(index, stream == null ? null : Streams.bytes(stream, length), PreparedStatement::setBytes);
    }

    @Override
    public void setAsciiStream(int index, @Nullable InputStream stream, long length) throws SQLException {
        setString(index, stream == null ? null : new String(Streams.bytes(stream, length), US_ASCII));
    }

    @Override
    public void setCharacterStream(int index, @Nullable Reader reader, long length) throws SQLException {
        setString(index, text(reader, length));
    }

    @Override
    public void setNCharacterStream(int index, @Nullable Reader reader, long length) throws SQLException {
        setNString(index, text(reader, length));
    }

    @Override
    public void setBlob(int index, @Nullable InputStream stream, long length) throws SQLException {
        if (stream == null) {
            setNull(index, Types.BLOB);
        } else if (connection.driver().usesLargeObjects()) {
            setLong(index, LargeObject.create(connection, stream, length));
        } else {
            setBinaryStream(index, stream, length);
        }
    }

    @Override
    public void setClob(int index, @Nullable Reader reader, long length) throws SQLException {
        if (reader == null) {
            setNull(index, Types.CLOB);
        } else if (connection.driver().usesLargeObjects()) {
            setBlob(index, new ByteArrayInputStream(Streams.text(reader, length).getBytes(UTF_8)));
        } else {
            setCharacterStream(index, reader, length);
        }
    }

    @Override
    public void setSQLXML(int index, @Nullable SQLXML xml) throws SQLException {
        if (xml == null) {
            setNull(index, Types.SQLXML);
            return;
        }
        set(index, new SetterCall<>(xml.getString(), false, (node, i, text) -> {
            SQLXML own = node.getConnection().createSQLXML();
            own.setString(text);
            node.setSQLXML(i, own);
        }));
    }

    /** Refused; JDBC replaced it with {@link #setCharacterStream}. */
    @Override
    @Deprecated
    public void setUnicodeStream(int index, InputStream stream, int length) throws SQLException {
        throw Errors.refused("setUnicodeStream is obsolete. Use setCharacterStream.");
    }

    @Override
    public void setBinaryStream(int index, @Nullable InputStream stream, int length) throws SQLException {
        setBinaryStream(index, stream, (long) length);
    }

    @Override
    public void setAsciiStream(int index, @Nullable InputStream stream, int length) throws SQLException {
        setAsciiStream(index, stream, (long) length);
    }

    @Override
    public void setCharacterStream(int index, @Nullable Reader reader, int length) throws SQLException {
        setCharacterStream(index, reader, (long) length);
    }

    @Override
    public void setBinaryStream(int index, @Nullable InputStream stream) throws SQLException {
        setBinaryStream(index, stream, TO_THE_END);
    }

    @Override
    public void setAsciiStream(int index, @Nullable InputStream stream) throws SQLException {
        setAsciiStream(index, stream, TO_THE_END);
    }

    @Override
    public void setCharacterStream(int index, @Nullable Reader reader) throws SQLException {
        setCharacterStream(index, reader, TO_THE_END);
    }

    @Override
    public void setNCharacterStream(int index, @Nullable Reader reader) throws SQLException {
        setNCharacterStream(index, reader, TO_THE_END);
    }

    @Override
    public void setBlob(int index, @Nullable InputStream stream) throws SQLException {
        setBlob(index, stream, TO_THE_END);
    }

    @Override
    public void setClob(int index, @Nullable Reader reader) throws SQLException {
        setClob(index, reader, TO_THE_END);
    }

    @Override
    public void setBlob(int index, @Nullable Blob blob) throws SQLException {
        setBlob(index, blob == null ? null : blob.getBinaryStream());
    }

    @Override
    public void setClob(int index, @Nullable Clob clob) throws SQLException {
        setClob(index, clob == null ? null : clob.getCharacterStream());
    }

    @Override
    public void setNClob(int index, @Nullable NClob clob) throws SQLException {
        setClob(index, clob);
    }

    @Override
    public void setNClob(int index, @Nullable Reader reader) throws SQLException {
        setClob(index, reader);
    }

    @Override
    public void setNClob(int index, @Nullable Reader reader, long length) throws SQLException {
        setClob(index, reader, length);
    }
}
