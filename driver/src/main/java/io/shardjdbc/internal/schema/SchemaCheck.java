package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.Adoption;
import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.Fields;
import io.shardjdbc.internal.catalog.IndexTables;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.LayoutRecord;
import io.shardjdbc.internal.catalog.Records;
import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableAssembler;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.catalog.View;
import io.shardjdbc.internal.config.Nearest;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.dialect.schema.Inspector;
import io.shardjdbc.internal.dialect.schema.Inspector.Code;
import io.shardjdbc.internal.dialect.schema.TableShape;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.node.Node;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/** Compares the configuration with the live nodes. It makes and changes no table. */
public final class SchemaCheck {

    /** What was found about a node, a table or a piece of stored code. */
    public record Finding(boolean problem, String subject, String message) {}

    private final Catalog catalog;
    private final Layout layout;
    private final Databases databases;
    private final Set<Finding> findings = new LinkedHashSet<>();
    private final Map<String, Table> tables = new HashMap<>();

    private SchemaCheck(Catalog catalog) {
        this.catalog = catalog;
        this.layout = catalog.layout();
        this.databases = Databases.committed(layout);
    }

    /** A finding for each configured table, and one for each further problem. */
    public static List<Finding> run(Catalog catalog) throws SQLException {
        SchemaCheck check = new SchemaCheck(catalog);

        Records records = catalog.committedRecords();
        for (TableLayout table : check.layout.tables()) {
            try {
                check.table(table, records);
            } catch (SQLException e) {
                check.problem(table.name(), String.valueOf(e.getMessage()));
            }
        }
        check.records(records);
        for (Node node : check.layout.nodes().all()) {
            try {
                check.code(node);
            } catch (SQLException e) {
                check.problem(node.name(), String.valueOf(e.getMessage()));
            }
        }
        return List.copyOf(check.findings);
    }

    private void table(TableLayout placed, Records records) throws SQLException {
        LayoutRecord.require(placed, records);
        List<Shard> found = records.isHalfMade(placed.name()) ? List.of() : new Adoption(databases).survey(placed);
        Shard source = databases.modelOrFirst(placed, found);
        Table table = new TableAssembler(databases).find(placed, source, records);
        if (table == null) {
            boolean lost = records.hasTable(placed.name());
            String namesake = lost ? null : Nearest.similar(placed.name(), unlistedTables());
            if (namesake != null) {
                problem(
                        placed.name(),
                        "does not exist, but the unlisted table %s does. If that is meant, correct the name; `shard reshard` moves its rows. Otherwise create %s."
                                .formatted(namesake, placed.name()));
                return;
            }
            findings.add(new Finding(
                    lost, placed.name(), lost ? "was created, but its physical tables are gone" : "not created yet"));
            return;
        }
        tables.put(placed.name(), table);
        SupportedTables.require(table, source, databases);
        int before = findings.size();
        for (ForeignKey key : table.ties()) {
            if (!key.real() && table.hasRowSecurity() && databases.hidesRows(source)) {
                problem(
                        placed.name(),
                        "row security may hide its rows from this role, so writes that must check the foreign key "
                                + key.name()
                                + " across shards are refused. Use a role that bypasses it, or a key that includes the shard key.");
            }
        }
        Set<String> expected = outline(table.shape());
        for (Shard shard : found) {
            TableShape shape = databases.shape(shard);
            Set<String> actual = shape == null ? Set.of() : outline(shape);
            if (!actual.equals(expected)) {
                problem(
                        placed.name(),
                        "%s on %s differs from %s: it lacks %s and has %s"
                                .formatted(
                                        shard.name(),
                                        shard.node(),
                                        source.name(),
                                        minus(expected, actual),
                                        minus(actual, expected)));
            }
        }
        for (String index : records.indexTables(placed.name())) {
            Fields record = Objects.requireNonNull(records.get(RecordKind.INDEX, index));
            if (Each.any(new IndexTables(databases).partsInUse(index, record), part -> !databases.exists(part))) {
                problem(placed.name(), "its index table " + index + " is gone; run shard adopt to build it again");
            }
        }
        if (findings.size() == before) {
            String unbuilt = IndexTables.missing(table).isEmpty() ? "" : "; index tables will be built on first use";
            findings.add(new Finding(false, placed.name(), found.size() + " physical, all of one shape" + unbuilt));
        }
    }

    private List<String> unlistedTables() throws SQLException {
        return Each.filter(
                databases.inspect(layout.defaultNode(), inspector -> inspector.tables("")),
                name -> layout.configured(name) == null && layout.ownerOf(name) == null && !catalog.isInternal(name));
    }

    /** Leaves out names, which differ between shards, and the identity column's default, which only the model shard has. */
    private static Set<String> outline(TableShape shape) {
        Set<String> outline = new TreeSet<>();
        int position = 1;
        for (TableShape.ColumnShape field : shape.fields()) {
            String defaultSql = field.defaultSql() == null
                            || field.counter() != null
                            || field.defaultSql().equals("NULL")
                    ? ""
                    : " DEFAULT " + field.defaultSql();
            outline.add("column %d %s %s%s%s"
                    .formatted(
                            position++,
                            field.name(),
                            field.type().declaration(),
                            field.nullable() ? "" : " NOT NULL",
                            defaultSql));
        }
        for (TableShape.Index index : shape.indexes()) {
            outline.add(
                    (index.primary() ? "primary key " : index.unique() ? "unique key " : "index ") + index.mentioned());
        }
        return outline;
    }

    private static String minus(Set<String> all, Set<String> without) {
        List<String> rest = all.stream().filter(line -> !without.contains(line)).toList();
        return rest.isEmpty() ? "nothing" : String.join(", ", rest);
    }

    private void records(Records records) {
        List<String> defaultNodeOnly = List.of(layout.defaultNode().name());
        records.all(RecordKind.TABLE).forEach((name, recorded) -> {
            if (layout.configured(name) == null && !recorded.all("node").equals(defaultNodeOnly)) {
                problem(name, "has a recorded layout but is not in the configuration, so statements on it fail");
            }
        });
        records.all(RecordKind.UNFINISHED)
                .forEach((name, change) ->
                        problem(name, "a change stopped midway; run it again: " + change.get("statement")));
        records.all(RecordKind.FENCE).forEach((name, fence) -> problem(name, fence.get("reason")));
    }

    private void code(Node node) throws SQLException {
        for (Code code : databases.inspect(node, Inspector::code)) {
            if (node == layout.defaultNode()
                    && code.kind().equals("view")
                    && View.find(catalog.lastRecords(), layout, code.name()) != null) {
                continue;
            }
            // The server prints a view's tables with its database's name, which on other nodes is not the logical one.
            String text = code.text().replace(layout.syntax().quote(node.database()) + ".", "");
            StoredCode stored = new StoredCode(text, layout.syntax());
            String obstacle = stored.obstacle(catalog);
            TableLayout owner = code.table().isEmpty() ? null : layout.ownerOf(code.table());
            Table table = owner == null ? null : tables.get(owner.name());
            if (obstacle == null && table != null) {
                obstacle = stored.obstacleAsTrigger(table);
            }
            if (obstacle != null) {
                problem(code.kind() + " " + catalog.logical(code.name()) + " on " + node, obstacle);
            }
        }
    }

    private void problem(String subject, String message) {
        findings.add(new Finding(true, subject, message));
    }
}
