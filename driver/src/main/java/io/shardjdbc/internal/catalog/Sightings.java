package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.node.Node;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How far nodes' logs and tables' counters have been seen to come. A server that is short of that has lost commits. Immutable.
 */
public record Sightings(Fields fields) {
    public static final Sightings NONE = new Sightings(Fields.NONE);

    /** A position in a node's log, during one {@link HostReport#run}. */
    public record LogPosition(String run, String position) {}

    public Sightings with(Node node, LogPosition seen) {
        return new Sightings(fields.withAll("log." + node.name(), List.of(seen.run, seen.position)));
    }

    public Sightings with(String table, Catalog.Draw seen) {
        return new Sightings(
                fields.withAll("id." + table, List.of(Long.toString(seen.epoch()), Long.toString(seen.id()))));
    }

    public @Nullable LogPosition of(Node node) {
        List<String> values = fields.all("log." + node.name());
        return values.isEmpty() ? null : new LogPosition(values.get(0), values.get(1));
    }

    public Catalog.@Nullable Draw of(String table) {
        List<String> values = fields.all("id." + table);
        return values.isEmpty() ? null : new Catalog.Draw(Long.parseLong(values.get(0)), Long.parseLong(values.get(1)));
    }

    public static Sightings in(Records records) {
        return new Sightings(records.content(RecordKind.SEEN, ""));
    }

    /** Writes on a node what is new since the earlier ones. Its revision of 0 leaves the catalog's version as it is. */
    public void store(Sightings earlier, Layout layout, Node node, Connection connection) throws SQLException {
        String sql = "SELECT content FROM " + node.qualify(layout.catalogTable()) + " WHERE kind = ?";
        Fields stored =
                Fields.decode(Objects.requireNonNullElse(Queries.value(connection, sql, RecordKind.SEEN.stored()), ""));
        for (Map.Entry<String, String> pair : fields.pairs()) {
            List<String> values = fields.all(pair.getKey());
            if (!values.equals(earlier.fields.all(pair.getKey()))) {
                stored = stored.withAll(pair.getKey(), values);
            }
        }
        RecordStore.put(layout, node, connection, RecordKind.SEEN, "", stored, 0);
    }
}
