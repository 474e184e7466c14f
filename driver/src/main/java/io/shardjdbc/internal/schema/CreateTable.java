package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.CacheRecord;
import io.shardjdbc.internal.catalog.Counters;
import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.DateShards;
import io.shardjdbc.internal.catalog.ForeignKeys;
import io.shardjdbc.internal.catalog.IndexTables;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.LayoutRecord;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableAssembler;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.catalog.TriggerRecord;
import io.shardjdbc.internal.dialect.schema.SchemaError;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.schema.NewForeignKeys.Declared;
import io.shardjdbc.internal.schema.SchemaChanges.DdlStep;
import io.shardjdbc.internal.sql.Name;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenCursor;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.ddl.TableQuery;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Runs the user's statement once, for the model shard, and makes the other physical tables as copies of that. So they all have
 * one shape even where the nodes' defaults, such as the collation, differ.
 */
final class CreateTable implements Command {
    private final Tokens tokens;
    private final TableLayout table;
    private final ShardText text;
    private final TableElements elements;
    private final boolean ifNotExists;
    private final boolean replaces;

    /** What is left inside the parentheses, which are absent from {@code CREATE TABLE a LIKE b}. */
    private final List<Span> kept = new ArrayList<>();

    private final @Nullable Span body;
    private boolean modelMade;

    CreateTable(DdlContext context, Name name, TableLayout table) throws SQLException {
        Layout layout = context.layout();
        this.tokens = context.tokens();
        this.table = table;
        this.text = new ShardText(context, table, name);
        this.elements = new TableElements(text);
        Span head = new Span(0, name.span().from());
        this.ifNotExists = tokens.find(head, "IF", "NOT", "EXISTS") >= 0;
        this.replaces = tokens.find(head, "OR", "REPLACE") >= 0;

        text.inventsNames();
        TokenCursor words = new TokenCursor(tokens, name.span().to());
        this.body = words.parenthesised();
        requireOrdinary(words.rest(), layout);
        elements.options(words.rest());
        like(words, context);
        for (Span element : body == null ? List.<Span>of() : tokens.split(body, ",")) {
            if (like(new TokenCursor(tokens, element), context) || elements.read(element)) {
                kept.add(element);
            }
        }
    }

    private void requireOrdinary(Span tail, Layout layout) throws SQLException {
        if (TableQuery.of(tokens) != null && !table.isLocal() && !TableQuery.givesNoRows(tokens)) {
            throw notFromQuery(table);
        }
        boolean family = tokens.find(tail, "INHERITS") >= 0
                || tokens.find(tail, "OF") >= 0
                || tokens.find(tail, "SYSTEM", "VERSIONING") >= 0
                || (layout.ddl().isTransactional() && tokens.find(tail, "PARTITION") >= 0);
        if (family && !table.isLocal()) {
            throw Errors.refused(
                    "Cannot create %s with partitions, parents or history of its own: the driver lays out its rows."
                                    .formatted(table.name())
                            + " Leave that clause out, or leave the table unlisted.");
        }
    }

    static SQLException notFromQuery(TableLayout table) {
        return Errors.refused(
                "Cannot create " + table.name() + " from a query. Create it, then use INSERT ... SELECT.");
    }

    private boolean like(TokenCursor words, DdlContext context) throws SQLException {
        Name source = words.take("LIKE") ? words.name() : null;
        TableLayout configured = source == null || !context.isLogical(source)
                ? null
                : context.layout().configured(context.filed(source));
        if (replaces && table.equals(configured)) {
            throw SchemaError.NAMED_TWICE.on(context.layout().dialect(), table.name());
        }
        if (source != null && configured != null) {
            text.replace(source.span(), configured.model().qualifiedName());
        }
        return source != null;
    }

    @Override
    public List<TableLayout> tables() {
        return List.of(table);
    }

    @Override
    public List<DdlStep> steps(Databases databases) throws SQLException {
        return Each.map(table.permanent(), shard -> new DdlStep(shard.node(), statement(databases, shard)));
    }

    private String statement(Databases databases, Shard shard) throws SQLException {
        String sql;
        if (body == null) {
            sql = text.render(tokens.all(), databases, shard);
        } else {
            List<String> parts = Each.map(kept, element -> text.render(element, databases, shard));
            sql = text.render(new Span(0, body.from()), databases, shard)
                    + String.join(", ", parts)
                    + text.render(new Span(body.to(), tokens.size()), databases, shard);
        }
        return text.isDisguised(databases, shard) ? sql + ";\n" + text.unmasking(databases) : sql;
    }

    @Override
    public void run(RunningDdl change) throws SQLException {
        boolean debris = change.records().isHalfMade(table.name());
        if (!debris && exists(change.databases)) {
            if (ifNotExists) {
                change.note(SchemaError.TABLE_EXISTS.on(change.layout.dialect(), table.name()));
                return;
            }
            if (!replaces) {
                throw SchemaError.TABLE_EXISTS.on(change.layout.dialect(), table.name());
            }
            rehearse(change);
            new DropTables(tokens, List.of(table), List.of(), false).run(change);
        }
        Journal journal = new Journal(change, table);
        Removal removal = new Removal(change);
        if (debris) {
            requireNoRowsInDebris(change);
            removal.discard(table);
        } else {
            removal.forget(table, null);
        }
        journal.beginAbsence(tokens);
        try {
            create(change);
        } catch (SQLException e) {
            if (!change.atomic) {
                clearUp(removal, journal, e);
            }
            throw e;
        }
        if (!change.atomic) {
            journal.end();
            change.announce();
        }
    }

    /** A statement that is misspelt or refused must not cost the table that it was to replace. */
    private void rehearse(RunningDdl change) throws SQLException {
        Databases databases = change.databases;
        Shard draft = change.layout.draft(table, change.layout.defaultNode());
        databases.drop(draft);
        try {
            databases.execute(draft.node(), statement(databases, draft));
            Table made = Objects.requireNonNull(new TableAssembler(databases).read(table, draft, change.records()));
            SupportedTables.require(made, draft, databases);
        } finally {
            databases.drop(draft);
        }
    }

    /** A CREATE that stopped midway leaves no rows, so any that are there were put there past the driver. */
    private void requireNoRowsInDebris(RunningDdl change) throws SQLException {
        for (Shard shard : Removal.remains(table, change.databases)) {
            if (change.databases.hasRows(shard)) {
                throw Errors.refused(
                        "A CREATE or DROP of %s stopped midway, and %s on %s has rows. Run DROP TABLE %1$s first."
                                .formatted(table.name(), shard.name(), shard.node()));
            }
        }
    }

    private boolean exists(Databases databases) throws SQLException {
        return databases.exists(table.unlisted())
                || (!table.isLocal()
                        && (databases.exists(table.model())
                                || !databases.found(table).isEmpty()));
    }

    private void create(RunningDdl change) throws SQLException {
        Databases databases = change.databases;
        Shard model = table.model();
        change.run(new DdlStep(model.node(), statement(databases, model)));
        modelMade = true;
        Table made = change.require(table);
        SupportedTables.require(made, databases);
        change.requireAtomicWrites(made);
        NewForeignKeys keys = new NewForeignKeys(change);
        List<Declared> declared = keys.declare(elements.foreignKeys, made, List.of());
        for (Declared key : declared) {
            keys.index(key, List.of(model));
        }
        List<Shard> all = table.permanent();
        databases.copy(table, model, all.subList(1, all.size()));
        if (table.isOpenEnded()) {
            DateShards.createAhead(made, Instant.now(), databases);
        }
        new Counters(change.layout).place(databases, table, made.identity() != null);
        new IndexTables(databases).build(made, List.of());
        if (change.layout.configured(table.name()) != null) {
            LayoutRecord.writeFirst(databases, table, false);
            TriggerRecord.write(databases, table);
            new CacheRecord(change.catalog, table).writeFirst(databases);
        }
        for (Declared key : declared) {
            keys.add(key, !table.isLocal() || !databases.hasRows(model));
        }
        keys.parentArrived(made);
        new ForeignKeys(databases).settle(change.locks);
        new Numbering(change).created(made, elements);
        if (elements.always != null) {
            databases.shareIdentity(table);
        }
    }

    private void clearUp(Removal removal, Journal journal, SQLException cause) {
        try {
            // If the name was taken after all, the table is somebody else's.
            if (modelMade || !table.isLocal()) {
                removal.discard(table);
            }
            journal.end();
        } catch (SQLException e) {
            cause.addSuppressed(e);
        }
    }
}
