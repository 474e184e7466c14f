package io.shardjdbc.internal.transfer.reshard;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.schema.SchemaDialect;
import io.shardjdbc.internal.error.Each;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far a reshard has come, in a table on the default node. In the catalog, each step would make every process plan its
 * statements again.
 */
record Checkpoints(MoveTables tables) {
    /** The value for a shard that has been copied to its end. */
    static final String DONE = "done";

    private static final String DEFINITIONS = "definitions";

    /** Call last when setting out. The digest tells later runs whether they can go on from here. */
    void begin(String definitions) throws SQLException {
        SchemaDialect ddl = tables.bulk().layout().ddl();
        tables.create(
                table(), "name %s PRIMARY KEY, content %s NOT NULL".formatted(ddl.exactText(100), ddl.exactText(0)));
        put(DEFINITIONS, definitions);
    }

    boolean wereBegunFor(String definitions) throws SQLException {
        return tables.bulk().databases().exists(table()) && definitions.equals(get(DEFINITIONS));
    }

    /** Call first when giving up. */
    void discard() throws SQLException {
        tables.bulk().databases().drop(table());
    }

    @Nullable
    String get(String name) throws SQLException {
        return Queries.value(connection(), "SELECT content FROM " + table().qualifiedName() + " WHERE name = ?", name);
    }

    void put(String name, String content) throws SQLException {
        String table = table().qualifiedName();
        String sql = get(name) == null
                ? "INSERT INTO " + table + " (content, name) VALUES (?, ?)"
                : "UPDATE " + table + " SET content = ? WHERE name = ?";
        Queries.update(connection(), sql, content, name);
    }

    /** A key's values in transit, as a checkpoint's content. */
    static String encode(@Nullable Object[] key) {
        return Each.join(
                Arrays.asList(key),
                ",",
                value -> value instanceof byte[] bytes
                        ? "b" + HexFormat.of().formatHex(bytes)
                        : "t" + HexFormat.of().formatHex(String.valueOf(value).getBytes(UTF_8)));
    }

    static @Nullable Object[] decode(String content) {
        return Stream.of(content.split(","))
                .map(value -> {
                    byte[] bytes = HexFormat.of().parseHex(value, 1, value.length());
                    return value.startsWith("b") ? (Object) bytes : new String(bytes, UTF_8);
                })
                .toArray();
    }

    private Shard table() {
        return tables.common(tables.bulk().layout().defaultNode(), "progress");
    }

    private Connection connection() throws SQLException {
        return tables.bulk().connection(table().node());
    }
}
