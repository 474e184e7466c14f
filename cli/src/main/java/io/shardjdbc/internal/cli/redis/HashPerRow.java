package io.shardjdbc.internal.cli.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.internal.error.Each;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A hash for each row, under a key made from its values, with a field for each column that is not NULL. */
final class HashPerRow implements Hashes {
    /** Doubled braces are literal ones, as for a cluster's hash tags. */
    private static final Pattern PIECE = Pattern.compile("(\\{\\{|}})|\\{([^{}]+)}|([^{}]+)|[{}]");

    private final RowBytes values;
    private final HashSender sender;
    private final List<byte[]> fields;

    /** The text before each of the key's columns, and after the last. */
    private final List<byte[]> texts = new ArrayList<>();

    private final List<Integer> keyColumns = new ArrayList<>();

    HashPerRow(String template, RowBytes values, HashSender sender) {
        if (Set.copyOf(values.labels()).size() < values.labels().size()) {
            throw new IllegalArgumentException(
                    "Two of the columns " + values.labels() + " would be one field. Give them different aliases.");
        }
        this.values = values;
        this.sender = sender;
        this.fields =
                values.labels().stream().map(label -> label.getBytes(UTF_8)).toList();
        parse(template);
    }

    @Override
    public boolean addRow() throws SQLException, IOException {
        byte[] key = key();
        if (key == null) {
            return false;
        }
        List<byte[]> command = new ArrayList<>(1 + 2 * fields.size());
        command.add(key);
        for (int i = 0; i < fields.size(); i++) {
            byte[] value = values.get(i);
            if (value != null) {
                command.add(fields.get(i));
                command.add(value);
            }
        }
        sender.add(command);
        return true;
    }

    private byte @Nullable [] key() throws SQLException {
        ByteArrayOutputStream key = new ByteArrayOutputStream();
        for (int i = 0; i < keyColumns.size(); i++) {
            byte[] value = values.get(keyColumns.get(i));
            if (value == null) {
                return null;
            }
            key.writeBytes(texts.get(i));
            key.writeBytes(value);
        }
        key.writeBytes(texts.get(keyColumns.size()));
        return key.toByteArray();
    }

    private void parse(String template) {
        StringBuilder text = new StringBuilder();
        for (Matcher piece = PIECE.matcher(template); piece.find(); ) {
            if (piece.group(1) != null) {
                text.append(piece.group(1).charAt(0));
            } else if (piece.group(2) != null) {
                texts.add(text.toString().getBytes(UTF_8));
                text.setLength(0);
                keyColumns.add(column(piece.group(2)));
            } else if (piece.group(3) != null) {
                text.append(piece.group(3));
            } else {
                throw new IllegalArgumentException(
                        "The key " + template + " has an unpaired brace. Write {column}, or {{ and }} for braces.");
            }
        }
        texts.add(text.toString().getBytes(UTF_8));
        if (keyColumns.isEmpty()) {
            throw new IllegalArgumentException(
                    "The key " + template + " would be the same for every row. Name a column in it, as in user:{id}.");
        }
    }

    private int column(String name) {
        List<String> labels = values.labels();
        String label = labels.contains(name) ? name : Each.find(labels, name::equalsIgnoreCase);
        if (label == null) {
            throw new IllegalArgumentException("The key names {" + name + "}, but the query gives " + labels + ".");
        }
        return labels.indexOf(label);
    }
}
