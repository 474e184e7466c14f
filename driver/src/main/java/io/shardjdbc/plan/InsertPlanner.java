package io.shardjdbc.plan;

import io.shardjdbc.catalog.Column;
import io.shardjdbc.catalog.Identity;
import io.shardjdbc.catalog.Table;
import io.shardjdbc.catalog.UniqueKey;
import io.shardjdbc.dialect.Dialect;
import io.shardjdbc.dialect.query.FunctionKind;
import io.shardjdbc.error.Errors;
import io.shardjdbc.plan.Insertion.Conflicts;
import io.shardjdbc.plan.Insertion.Given;
import io.shardjdbc.plan.bind.Bound;
import io.shardjdbc.plan.bind.Operand;
import io.shardjdbc.plan.bind.Output;
import io.shardjdbc.plan.bind.Source;
import io.shardjdbc.sql.Assignment;
import io.shardjdbc.sql.Insert;
import io.shardjdbc.sql.Query;
import io.shardjdbc.sql.Select;
import io.shardjdbc.sql.Span;
import io.shardjdbc.sql.Splices;
import io.shardjdbc.sql.Template;
import io.shardjdbc.sql.Tokens;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Plans an insert. */
final class InsertPlanner {
    /** A default that is a number, a string or a truth value, perhaps with casts. */
    private static final Pattern CONSTANT = Pattern.compile(
            "(?is)(NULL|TRUE|FALSE|-?[0-9.]++|[a-z&]{0,2}'[^']*+(?:''[^']*+)*+')(::[\\w .\"\\[\\]]++)*+");

    private final Analysis analysis;
    private final Bound bound;
    private final Tokens tokens;
    private final Insert insert;
    private final Source target;
    private final Splices names;

    InsertPlanner(Analysis analysis, Insert insert) {
        this.analysis = analysis;
        this.bound = analysis.bound;
        this.tokens = analysis.tokens;
        this.insert = insert;
        this.target = bound.written().sources().get(0);
        this.names = analysis.names();
    }

    Plan plan() throws SQLException {
        boolean returning = !insert.returning().isEmpty();
        if (!target.isTable()) {
            return ChangePlanner.inPlace(analysis, analysis.direct(names), names, List.of(), returning);
        }
        if (!takesAlias()) {
            analysis.withoutAlias(target, names);
        }
        Table table = target.table();
        Direct direct = analysis.direct(names);
        Set<Column> needed = needed(table);
        if (ChangePlanner.hasOnePlace(target) && !OffloadAnalysis.hasOffloaded(target) && needed.isEmpty() && (!handlesConflicts() || Tracked.columns(table).isEmpty())) {
            return ChangePlanner.inPlace(analysis, direct, names, List.of(target), returning);
        }
        List<Column> listed = listed(table);
        if (listed == null) {
            return new Plan.Invalid(direct);
        }
        Conflicts conflicts = conflicts(table);
        if (conflicts == Conflicts.STAGED) {
            table.uniqueKeys().forEach(key -> needed.addAll(key.columns()));
            needed.addAll(matchedBy(table));
        }
        List<Column> columns = new ArrayList<>(listed);
        needed.stream().filter(column -> !listed.contains(column) && column.generatedSql() == null).forEach(columns::add);
        if (columns.isEmpty()) {
            columns.add(table.columns().get(0));
        }
        List<Column> sent = List.copyOf(columns);
        needed.stream().filter(column -> !sent.contains(column)).forEach(columns::add);
        boolean overriding = tokens.is(insert.options().from(), "OVERRIDING") && !insert.options().isEmpty();
        if (overriding && tokens.is(insert.options().from() + 1, "USER")) {
            throw Errors.refused("OVERRIDING USER VALUE is not supported on " + table + ". Leave the column out.");
        }
        return new Insertion(
                direct,
                target,
                head(sent),
                columns,
                listed.size(),
                sent.size(),
                columns.stream().map(needed::contains).toList(),
                !Tracked.whenInserted(table).isEmpty(),
                names.cut(insert.options()),
                rows(columns, needed),
                evaluation(listed),
                conflicts,
                tail(table, conflicts),
                returning,
                overriding,
                matchedBy(table));
    }

    private boolean takesAlias() {
        return tokens.syntax().dialect() == Dialect.POSTGRESQL;
    }

    private Template head(List<Column> columns) {
        String alias = takesAlias() ? " AS " + analysis.quote(target.name()) : "";
        return Template.of(names.cut(insert.verb()), " ", Analysis.nameOf(target), alias + list(columns));
    }

    private String list(List<Column> columns) {
        return columns.stream().map(column -> analysis.quote(column.name())).collect(Collectors.joining(", ", " (", ") "));
    }

    private boolean hasCopies() {
        return target.table().isBroadcast() && !ChangePlanner.hasOnePlace(target);
    }

    private Set<Column> needed(Table table) {
        Set<Column> needed = Tracked.whenInserted(table);
        if (table.isSharded()) {
            needed.add(table.key());
        }
        Identity identity = table.identity();
        if (identity != null && Tracked.drawsIds(table)) {
            needed.add(identity.column());
        }
        for (Column column : hasCopies() ? table.columns() : List.<Column>of()) {
            if (column.defaultSql() != null && !CONSTANT.matcher(column.defaultSql()).matches()) {
                needed.add(column);
            }
        }
        return needed;
    }

    /** The columns that the statement gives values to; null if the database will find fault with them. */
    private @Nullable List<Column> listed(Table table) {
        List<Column> columns = new ArrayList<>();
        int width = width();
        if (insert.columns() == null) {
            table.columns().stream().filter(column -> !column.invisible()).forEach(columns::add);
            boolean fewer = width >= 0 && width < columns.size() && (takesAlias() || width == 0);
            columns = fewer ? columns.subList(0, width) : columns;
        }
        for (String name : insert.columns() == null ? List.<String>of() : insert.columns()) {
            Column column = table.column(name);
            if (column == null || columns.contains(column)) {
                return null;
            }
            columns.add(column);
        }
        int count = columns.size();
        return insert.rows().stream().allMatch(row -> row.size() == count) ? columns : null;
    }

    private int width() {
        Query source = insert.source();
        Select first = source == null ? null : source.first();
        List<Output> outputs = first == null ? null : bound.outputs(bound.block(first));
        return source == null ? insert.rows().get(0).size() : outputs == null ? -1 : outputs.size();
    }

    private List<List<Given>> rows(List<Column> columns, Set<Column> needed) {
        if (!insert.with().tables().isEmpty() || needed.stream().anyMatch(column -> column.generatedSql() != null)) {
            return List.of();
        }
        List<List<Given>> rows = new ArrayList<>();
        for (List<Span> written : insert.rows()) {
            List<Given> row = new ArrayList<>(Collections.nCopies(columns.size(), Given.DEFAULT));
            for (int i = 0; i < written.size(); i++) {
                Span value = written.get(i);
                if (value.size() == 1 && tokens.is(value.from(), "DEFAULT")) {
                    continue;
                }
                Operand operand = Operand.simple(tokens, value);
                boolean standalone = operand != null
                        || (bound.blocksIn(value).isEmpty()
                                && bound.mentions(value).stream().allMatch(mention -> mention.ref() == null));
                if (operand == null && !(standalone && needed.contains(columns.get(i))) && !isPortable(value)) {
                    return List.of();
                }
                if (OffloadAnalysis.isOffloaded(target.table(), columns.get(i)) && (operand == null || operand.cast() != null)) {
                    return List.of();
                }
                row.set(i, new Given(names.cut(value), operand, standalone));
            }
            rows.add(row);
        }
        return rows;
    }

    /** Whether every node of the target can evaluate the span, and for a broadcast table to the same result. */
    private boolean isPortable(Span span) {
        Table table = target.table();
        List<Source> read = bound.tablesIn(span);
        if (analysis.offloaded.needsValuesIn(span)) {
            return false;
        }
        if (hasCopies()) {
            return read.isEmpty() && bound.callsAtMost(span, FunctionKind.PURE) && !bound.needsDefaultNode(span);
        }
        return (!bound.needsDefaultNode(span) || table.layout().isLocal())
                && read.stream().allMatch(source -> !source.isSharded() && source.table().nodes().containsAll(table.nodes()));
    }

    private Gather evaluation(List<Column> listed) {
        Splices splices = names.copy();
        GatherPlanner planner = new GatherPlanner(analysis, splices, List.of(target));
        planner.stageSources(false);
        List<Template> rows = new ArrayList<>();
        for (List<Span> row : insert.rows()) {
            rows.add(Template.of("(", row.isEmpty() ? Given.DEFAULT.sql() : Template.join(",", row.stream().map(splices::cut).toList()), ")"));
        }
        Query source = insert.source();
        List<Column> columns = listed.isEmpty() ? target.table().columns().subList(0, 1) : listed;
        return planner.gather(Template.of(
                splices.cut(new Span(0, insert.verb().from())),
                tokens.find(insert.verb(), "IGNORE") < 0 ? " INSERT INTO " : " INSERT IGNORE INTO ",
                new Slot.TableName(target, false),
                list(columns),
                source == null ? Template.of("VALUES ", Template.join(", ", rows)) : splices.cut(source.span())));
    }

    private boolean handlesConflicts() {
        return tokens.find(insert.conflict(), "ON") >= 0
                || tokens.find(insert.verb(), "IGNORE") >= 0
                || !tokens.is(insert.verb().from(), "INSERT");
    }

    private Conflicts conflicts(Table table) {
        if (analysis.offloaded.needsValuesIn(insert.returning())) {
            return Conflicts.STAGED;
        }
        if (!handlesConflicts()) {
            return Conflicts.FAIL;
        }
        boolean restamps = hasCopies() && table.columns().stream().anyMatch(column -> column.onUpdateSql() != null);
        List<Column> matched = matchedBy(table);
        boolean local = Tracked.columns(table).isEmpty()
                && isPortable(insert.conflict())
                && !restamps
                && (!table.isSharded() || matched.isEmpty() || matched.contains(table.key()))
                && insert.assignments().stream().noneMatch(assignment -> mayMoveRow(table, assignment));
        return local ? Conflicts.ON_SHARD : Conflicts.STAGED;
    }

    /** Giving the key its own value, or the proposed row's, keeps the row in this shard. */
    private boolean mayMoveRow(Table table, Assignment assignment) {
        if (!table.isSharded() || !table.key().equals(table.column(tokens.name(assignment.column().last())))) {
            return false;
        }
        Span value = assignment.value();
        if (value == null) {
            return true;
        }
        boolean proposed = value.size() == 4 && tokens.are(value.from(), "VALUES", "(");
        boolean named = value.size() == 1 || (value.size() == 3 && tokens.is(value.from() + 1, "."));
        int name = proposed ? value.from() + 2 : value.last();
        return !((proposed || named) && tokens.isName(name) && table.key().equals(table.column(tokens.name(name))));
    }

    private List<Column> matchedBy(Table table) {
        Span options = insert.options();
        List<Column> columns = new ArrayList<>();
        if (!options.isEmpty() && tokens.is(options.from(), "KEY")) {
            for (Span name : tokens.split(new Span(options.from() + 2, options.last()), ",")) {
                Column column = tokens.isName(name.from()) ? table.column(tokens.name(name.from())) : null;
                columns.addAll(column == null ? List.of() : List.of(column));
            }
        }
        return columns;
    }

    private Template tail(Table table, Conflicts conflicts) throws SQLException {
        Span span = new Span(insert.conflict().from(), tokens.size());
        boolean staged = conflicts == Conflicts.STAGED;
        boolean reachable = staged
                ? bound.tablesIn(span).isEmpty()
                : isPortable(insert.returning()) || (hasCopies() && bound.tablesIn(insert.returning()).isEmpty());
        if (!reachable || readsSourceColumns()) {
            throw Errors.refused("The conflict or RETURNING clause of an insert into " + table
                    + " can use only the row itself here. Put the other values in the inserted row.");
        }
        if (staged && (!table.uniqueKeys().stream().allMatch(UniqueKey::plain) || (table.hasTriggers() && !insert.returning().isEmpty()))) {
            throw Errors.refused("An upsert cannot be followed across the shards of " + table + ", which has triggers or a"
                    + " partial, prefix, expression or deferrable key. Use UPDATE, then INSERT.");
        }
        Splices splices = names.copy();
        int constraint = tokens.find(insert.conflict(), "ON", "CONSTRAINT");
        for (UniqueKey key : constraint < 0 || !tokens.isName(constraint + 2) ? List.<UniqueKey>of() : table.uniqueKeys()) {
            // Each shard has its own name for the constraint.
            if (key.plain() && key.name().equals(tokens.name(constraint + 2))) {
                splices.replace(new Span(constraint, constraint + 3), Template.of(list(key.columns())));
            }
        }
        if (staged && !Returning.expandStars(analysis, insert.returning(), target, splices)) {
            throw Errors.refused("This upsert cannot use a whole row of " + table + " as one value. Name its columns.");
        }
        return Template.of(" ", splices.cut(span));
    }

    /** MySQL lets ON DUPLICATE KEY UPDATE see the tables of INSERT ... SELECT, which are gone by then. */
    private boolean readsSourceColumns() {
        return insert.source() != null
                && !takesAlias()
                && bound.mentions(insert.conflict()).stream()
                        .anyMatch(mention -> mention.ref() == null && !tokens.is(mention.path().from(), "DUPLICATE"));
    }
}
