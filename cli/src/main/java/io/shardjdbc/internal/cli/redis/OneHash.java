package io.shardjdbc.internal.cli.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Rows of a field and a value. Many go into each command, which Redis takes faster than a command for each. */
final class OneHash implements Hashes {
    private static final int FIELDS_PER_COMMAND = 500;

    private final RowBytes values;
    private final HashSender sender;
    private final List<byte[]> command = new ArrayList<>();
    private long bytes;

    OneHash(String name, RowBytes values, HashSender sender) {
        if (values.labels().size() != 2) {
            throw new IllegalArgumentException("With --hash the query must give two columns, a field and its value,"
                    + " but it gives " + values.labels() + ". For a hash per row, use --key.");
        }
        this.values = values;
        this.sender = sender;
        command.add(name.getBytes(UTF_8));
    }

    @Override
    public boolean addRow() throws SQLException, IOException {
        byte[] field = values.get(0);
        byte[] value = values.get(1);
        if (field == null || value == null) {
            return false;
        }
        command.add(field);
        command.add(value);
        bytes += field.length + value.length;
        if (command.size() > 2 * FIELDS_PER_COMMAND || bytes > HashSender.BATCH_BYTES) {
            flush();
        }
        return true;
    }

    @Override
    public void flush() throws IOException {
        if (command.size() > 1) {
            sender.add(command);
            command.subList(1, command.size()).clear();
            bytes = 0;
        }
    }
}
