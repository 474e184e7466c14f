package io.shardjdbc.internal.dialect.transaction;

import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.driver.NodeDriver;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/**
 * Some of the driver's own writes on one connection, which take one round trip if the node's driver allows. Later ones
 * may run although an earlier one has failed, so a failure must end the transaction.
 */
public final class Pipeline {
    private static final Pattern PLAIN = Pattern.compile("[\\w.,:-]*");

    private final NodeDriver driver;
    private final List<String> texts = new ArrayList<>(3);
    private final List<Object> values = new ArrayList<>();

    /** Only a driver that {@link NodeDriver#pipelinesWrites} may be given more than one write with values. */
    public Pipeline(NodeDriver driver) {
        this.driver = driver;
    }

    /** What stands for these in the next text. They are numbers, or text that needs no escapes. */
    public String values(Object... more) {
        StringJoiner list = new StringJoiner(", ");
        for (Object value : more) {
            if (!driver.pipelinesTexts()) {
                values.add(value);
                list.add("?");
            } else if (value instanceof Number) {
                list.add(value.toString());
            } else if (PLAIN.matcher(value.toString()).matches()) {
                list.add("'" + value + "'");
            } else {
                throw new IllegalArgumentException("Cannot write " + value + " into a statement.");
            }
        }
        return list.toString();
    }

    public Pipeline add(String text) {
        texts.add(text);
        return this;
    }

    public void send(Connection connection) throws SQLException {
        if (!values.isEmpty()) {
            Queries.update(connection, String.join("; ", texts), values.toArray());
        } else if (texts.size() == 1) {
            Queries.execute(connection, texts.get(0));
        } else if (!texts.isEmpty()) {
            Queries.executeTogether(connection, texts.toArray(String[]::new));
        }
    }
}
