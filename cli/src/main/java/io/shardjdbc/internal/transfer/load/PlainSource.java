package io.shardjdbc.internal.transfer.load;

import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.config.Nearest;
import io.shardjdbc.internal.config.Secrets;
import io.shardjdbc.internal.dialect.bulk.CounterDialect;
import io.shardjdbc.internal.dialect.bulk.PlainTable;
import io.shardjdbc.internal.dialect.bulk.SchemaObject;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.dialect.schema.TablePart;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.PlainDatabase;
import io.shardjdbc.internal.transfer.bulk.RowFormat;
import io.shardjdbc.internal.transfer.bulk.StoredObjects;
import java.math.BigInteger;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** A plain database as the source of an import. */
public final class PlainSource implements ImportSource {
    private final String url;
    private final PlainDatabase plain;
    private final Map<String, PlainTable> tables = new LinkedHashMap<>();
    private final SourceSchema schema;

    /** For one that is only looked at, and so needs no {@link #identity}. */
    public PlainSource(PlainDatabase plain, BulkConnections bulk) throws SQLException {
        this("", plain, bulk);
    }

    /** Fails if it lacks a table that the configuration lists. */
    public PlainSource(String url, PlainDatabase plain, BulkConnections bulk) throws SQLException {
        this.url = url;
        this.plain = plain;
        StoredObjects stored = StoredObjects.of(plain, bulk);
        List<SchemaObject> objects = new ArrayList<>(stored.uncarried());
        for (PlainTable table : plain.tables()) {
            if (PlainDatabase.isOwn(table.name())) {
                objects.add(SchemaObject.uncarried(
                        "table", table.name(), "names that start with shard_ are the driver's own"));
            } else if (plain.isUnlistedElsewhere(table.name())) {
                objects.add(SchemaObject.uncarried(
                        "table", table.name(), "in another schema only listed tables are carried; list it with node:"));
            } else {
                tables.put(table.name(), table);
            }
        }
        if (tables.isEmpty()) {
            throw Errors.refused("The database " + plain.connection().getCatalog() + " has no tables to import.");
        }
        requireListedTables(tables.keySet(), bulk);
        objects.addAll(stored.with(List.copyOf(tables.values())));
        List<ForeignKey> keys = Each.filter(
                plain.inspector().referencesFrom(List.copyOf(tables.keySet())),
                key -> tables.containsKey(key.parent()));
        schema = new SourceSchema(Each.map(tables.values(), this::describe), keys, objects);
    }

    /** A misspelt name would leave the table that was meant whole. One that is on the nodes has come from elsewhere. */
    private static void requireListedTables(Set<String> source, BulkConnections bulk) throws SQLException {
        Layout layout = bulk.layout();
        List<String> unlisted = Each.filter(source, name -> layout.configured(name) == null);
        for (TableLayout table : layout.tables()) {
            boolean found = source.stream()
                    .map(layout::configured)
                    .anyMatch(listed -> listed != null && listed.config().equals(table.config()));
            if (!found && bulk.peek(table) == null) {
                throw Errors.configuration("The configuration lists the table %s, which the plain database lacks. %s"
                        .formatted(
                                table.config().name(),
                                unlisted.isEmpty()
                                        ? "List it after the import."
                                        : Nearest.hint(table.name(), unlisted)));
            }
        }
    }

    private TableRecipe describe(PlainTable table) throws SQLException {
        return TableRecipe.of(
                table.name(),
                plain.quoted(table.name()),
                plain.shape(table),
                plain.inspector().definition(table.name(), true),
                TablePart::name,
                plain.connection().getCatalog());
    }

    @Override
    public String command() {
        return "import";
    }

    @Override
    public String identity() {
        return Secrets.hide(url);
    }

    @Override
    public SourceSchema schema() {
        return schema;
    }

    @Override
    public long rows(TableRecipe table) {
        return listed(table).estimatedRows();
    }

    @Override
    public boolean selectsColumns() {
        return true;
    }

    @Override
    public void read(TableRecipe table, RowTarget target) throws SQLException {
        if (RowFormat.speaksLines(plain.connection())) {
            target.format().scanLines(plain.connection(), listed(table).from(), target::addLine);
        } else {
            target.format().scan(plain.connection(), listed(table).from()).forEach(target::addRow);
        }
    }

    private PlainTable listed(TableRecipe table) {
        return Objects.requireNonNull(tables.get(table.name()));
    }

    @Override
    public BigInteger nextId(TableRecipe table) throws SQLException {
        return new CounterDialect(plain.dialect()).next(plain.connection(), table.name(), table.shape());
    }

    @Override
    public List<String> restarts(String name) throws SQLException {
        return schema.restarts(
                name, plain.connection(), plain.dialect(), plain.layout().otherSchemas());
    }
}
