package io.shardjdbc.internal.server.protocol;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;

/** The replies to one client's commands. One thread at a time. */
public final class Replies {
    public static final int IN_TRANSACTION = 1;
    public static final int AUTOCOMMIT = 1 << 1;
    public static final int MORE_RESULTS = 1 << 3;
    public static final int CURSOR_EXISTS = 1 << 6;
    public static final int LAST_ROW_SENT = 1 << 7;
    public static final int NO_BACKSLASH_ESCAPES = 1 << 9;

    private static final int OK = 0;
    private static final int FILE_REQUEST = 0xfb;
    private static final int EOF = 0xfe;
    private static final int ERROR = 0xff;
    private static final int MOST_WARNINGS = 0xffff;
    private static final int LONGEST_MESSAGE = 2048;

    private final PacketWriter out;
    private final boolean extendedMetadata;
    private ClientCharset charset = ClientCharset.UTF8MB4;

    public Replies(PacketWriter out, Capabilities capabilities) {
        this.out = out;
        this.extendedMetadata = capabilities.has(Capabilities.EXTENDED_METADATA);
    }

    public void encodeIn(ClientCharset results) {
        charset = results;
    }

    public void ok(int status) throws IOException {
        ok(0, 0, status, 0);
    }

    public void ok(long affectedRows, long insertId, int status, int warnings) throws IOException {
        out.begin().int1(OK).count(affectedRows).count(insertId);
        out.integer(2, status).integer(2, Math.min(warnings, MOST_WARNINGS)).end();
    }

    public void error(SQLException error) throws IOException {
        String message = ServerError.messageOf(error);
        out.begin().int1(ERROR).integer(2, ServerError.codeOf(error));
        out.int1('#').bytes(ServerError.stateOf(error).getBytes(US_ASCII));
        out.bytes(charset.encode(message.substring(0, Math.min(message.length(), LONGEST_MESSAGE))))
                .end();
    }

    /** Ends a list of columns or of rows. */
    public void end(int status, int warnings) throws IOException {
        out.begin()
                .int1(EOF)
                .integer(2, Math.min(warnings, MOST_WARNINGS))
                .integer(2, status)
                .end();
    }

    /** Begins a result. */
    public void header(List<ColumnDefinition> columns, int status) throws IOException {
        out.begin().count(columns.size()).end();
        columns(columns, status);
    }

    public void prepared(int id, int parameters, List<ColumnDefinition> columns, int status) throws IOException {
        out.begin()
                .int1(OK)
                .integer(4, id)
                .integer(2, columns.size())
                .integer(2, parameters)
                .integer(3, 0)
                .end();
        if (parameters > 0) {
            columns(Collections.nCopies(parameters, ColumnDefinition.PARAMETER), status);
        }
        if (!columns.isEmpty()) {
            columns(columns, status);
        }
    }

    private void columns(List<ColumnDefinition> columns, int status) throws IOException {
        for (ColumnDefinition column : columns) {
            column.write(out.begin(), charset, extendedMetadata).end();
        }
        end(status, 0);
    }

    /** The answer to COM_FIELD_LIST, whose columns end in a default value. */
    public void fields(List<ColumnDefinition> columns, int status) throws IOException {
        for (ColumnDefinition column : columns) {
            column.write(out.begin(), charset, extendedMetadata)
                    .int1(RowWriter.NULL)
                    .end();
        }
        end(status, 0);
    }

    public void row(ResultSet row, List<ColumnDefinition> columns, boolean binary) throws SQLException, IOException {
        RowWriter writer = new RowWriter(out.begin(), charset);
        if (binary) {
            writer.binary(row, columns);
        } else {
            writer.text(row, columns);
        }
        out.end();
    }

    public void text(String text) throws IOException {
        out.begin().bytes(charset.encode(text)).end();
    }

    public void requestFile(byte[] name) throws IOException {
        out.begin().int1(FILE_REQUEST).bytes(name).end();
        out.flush();
    }
}
