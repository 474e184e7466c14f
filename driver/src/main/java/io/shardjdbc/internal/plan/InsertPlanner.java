package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Identity;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.query.FunctionKind;
import io.shardjdbc.internal.dialect.query.Functions;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.Heap;
import io.shardjdbc.internal.plan.Insertion.Given;
import io.shardjdbc.internal.plan.Insertion.OnConflict;
import io.shardjdbc.internal.plan.bind.Bound;
import io.shardjdbc.internal.plan.bind.Operand;
import io.shardjdbc.internal.plan.bind.Output;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.sql.Expressions;
import io.shardjdbc.internal.sql.Insert;
import io.shardjdbc.internal.sql.Query;
import io.shardjdbc.internal.sql.Select;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Splices;
import io.shardjdbc.internal.sql.Template;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Plans an insert. */
final class InsertPlanner {
    /** A default that is a number, a string or a truth value, perhaps with casts. */
    private static final Pattern CONSTANT = Pattern.compile(
            "(?is)(NULL|TRUE|FALSE|-?[0-9.]++|[a-z&]{0,2}'[^']*+(?:''[^']*+)*+')(::[\\w .\"\\[\\]]++)*+");

    private static final Pattern BITS = Pattern.compile("(?i)[bx]'|0[bx]");

    /** What the heap holds for each value of rows that are sent as they were written. */
    private static final int BYTES_PER_VALUE = 400;

    private static final int MOST_PARAMETERS = 65_535;

    private final Analysis analysis;
    private final Bound bound;
    private final Tokens tokens;
    private final Insert insert;
    private final Source target;
    private final InsertTarget into;
    private final Splices names;

    /** Only a scratch table can put whole values together from these. */
    private final @Nullable Span partialColumns;

    InsertPlanner(Analysis analysis, Insert insert) {
        this.analysis = analysis;
        this.bound = analysis.bound;
        this.tokens = analysis.tokens;
        this.insert = insert;
        this.target = bound.written().sources().get(0);
        this.into = new InsertTarget(analysis, target);
        this.names = analysis.names();
        this.partialColumns = insert.partialColumns(tokens);
    }

    Plan plan() throws SQLException {
        boolean returning = !insert.returning().isEmpty();
        if (!target.isTable()) {
            return ChangePlanner.inPlace(analysis, analysis.direct(names), names, List.of(), returning);
        }
        if (!into.takesAlias()) {
            analysis.withoutAlias(target, names);
        }
        Table table = target.table();
        Direct direct = analysis.direct(names);
        Set<Column> needed = needed(table);
        ConflictPlanner clauses = new ConflictPlanner(analysis, insert, into);
        if (ChangePlanner.isInPlace(List.of(target), direct)
                && !OffloadAnalysis.hasOffloaded(target)
                && needed.isEmpty()
                && (!clauses.handlesConflicts() || TrackedColumns.columns(table).isEmpty())) {
            return ChangePlanner.inPlace(analysis, direct, names, List.of(target), returning);
        }
        if (table.columns().isEmpty()) {
            return withoutColumns(direct, returning);
        }
        List<Column> listed = listed(table);
        if (listed == null) {
            return new Plan.Invalid(direct);
        }
        OnConflict conflicts = clauses.conflicts(listed.containsAll(needed));
        if (conflicts == OnConflict.STAGED) {
            table.uniqueKeys().forEach(key -> needed.addAll(key.columns()));
            needed.addAll(clauses.matchedBy());
        }
        boolean keyUsesId = addInputs(table, needed);
        needed.addAll(sharedTimes(table, listed));
        List<Column> columns = new ArrayList<>(listed);
        needed.stream()
                .filter(column -> !listed.contains(column) && column.generatedSql() == null)
                .forEach(columns::add);
        if (columns.isEmpty()) {
            columns.add(table.columns().get(0));
        }
        List<Column> sent = clauses.updatesListedColumns() ? listed : List.copyOf(columns);
        needed.stream().filter(column -> !columns.contains(column)).forEach(columns::add);
        boolean overriding = tokens.is(insert.options().from(), "OVERRIDING")
                && !insert.options().isEmpty();
        GeneratedIds ids = new GeneratedIds(analysis, table);
        boolean discardsIds = ids.areDiscardedBy(insert.options().from());
        if (discardsIds && !TrackedColumns.drawsIds(table)) {
            throw Errors.refused("OVERRIDING USER VALUE is not supported on " + table + ". Leave the column out.");
        }
        Identity identity = table.identity();
        if (!overriding
                && insert.source() != null
                && width() >= 0
                && identity != null
                && listed.contains(identity.column())) {
            ids.requireDefault(null);
        }
        return new Insertion(
                direct,
                target,
                Template.of(clauses.with(), head(sent)),
                columns,
                listed.size(),
                sent.size(),
                columns.stream().map(needed::contains).toList(),
                !TrackedColumns.whenInserted(table).isEmpty(),
                discardsIds ? Template.EMPTY : names.cut(insert.options()),
                rows(columns, needed),
                evaluation(listed),
                conflicts,
                clauses.tail(conflicts, listed, names.copy()),
                returning,
                overriding,
                defaultsIds(table, listed),
                keyUsesId,
                insert.ignores(tokens),
                clauses.matchedBy(),
                clauses.assigned(),
                discardsIds,
                functions());
    }

    /** A table with no columns has no key, so it is a broadcast one, and its empty rows are alike on every copy. */
    private Plan withoutColumns(Direct direct, boolean returning) throws SQLException {
        if (insert.source() != null) {
            throw Errors.refused(target.table()
                    + " has no columns, so its rows cannot be carried between nodes. Use DEFAULT VALUES.");
        }
        Gather general = ChangePlanner.inPlace(analysis, direct, names, List.of(target), returning)
                .general();
        Slice copies = new Slice(bound.tables(), List.of());
        return new Modification(
                direct, List.of(target), false, true, copies, null, general, returning, List.of(), null);
    }

    private List<String> functions() {
        Dialect dialect = tokens.syntax().dialect();
        if (!dialect.has(Feature.HAS_SET_RETURNING_FUNCTIONS)) {
            return List.of();
        }
        List<String> called = insert.rows().stream()
                .flatMap(List::stream)
                .flatMap(value -> bound.calls(value).stream())
                .filter(call -> target.block().equals(call.block())
                        && tokens.isName(call.span().from()))
                .map(call -> tokens.name(call.span().from()))
                .distinct()
                .toList();
        Functions builtIn = called.isEmpty() ? null : new Functions(dialect);
        return called.stream()
                .filter(name -> builtIn != null && builtIn.known(name) == null && !Functions.needsPrimary(name))
                .toList();
    }

    private boolean defaultsIds(Table table, List<Column> listed) {
        Identity identity = table.identity();
        int position = identity == null || partialColumns != null ? -1 : listed.indexOf(identity.column());
        return position < 0
                || insert.rows().stream()
                        .anyMatch(row -> isDefault(Expressions.withoutParentheses(tokens, row.get(position))
                                .from()));
    }

    /** MariaDB has a second word for it, which is reserved there. */
    private boolean isDefault(int token) {
        return tokens.is(token, "DEFAULT") || (tokens.is(token, "IGNORE") && tokens.has(Feature.TAKES_IGNORE_AS_VALUE));
    }

    private Template head(List<Column> columns) {
        String alias = into.takesAlias() ? " AS " + analysis.quote(target.name()) : "";
        return Template.of(names.cut(insert.verb()), " ", Analysis.nameOf(target), alias + into.list(columns));
    }

    private Set<Column> needed(Table table) {
        Set<Column> needed = TrackedColumns.whenInserted(table);
        if (table.isSharded()) {
            needed.add(table.key());
        }
        Column drawn = TrackedColumns.drawnId(table);
        if (drawn != null) {
            needed.add(drawn);
        }
        if (target.hasCopies()) {
            table.columns().stream().filter(InsertPlanner::hasVaryingDefault).forEach(needed::add);
        }
        return needed;
    }

    /** Adds the columns that the needed generated ones are made of. True if the identity column is among them. */
    private boolean addInputs(Table table, Set<Column> needed) throws SQLException {
        Set<Column> inputs = new LinkedHashSet<>();
        Deque<Column> open = new ArrayDeque<>(needed);
        while (!open.isEmpty()) {
            Tokens expression = Tokens.of(Objects.requireNonNullElse(open.pop().generatedSql(), ""), tokens.syntax());
            expression
                    .names(expression.all())
                    .map(table::column)
                    .filter(input -> input != null && inputs.add(input))
                    .forEach(open::add);
        }
        needed.addAll(inputs);
        Identity identity = table.identity();
        return identity != null && inputs.contains(identity.column());
    }

    /** One statement's rows share one NOW(), so it is read once rather than on each of their shards. */
    private List<Column> sharedTimes(Table table, List<Column> listed) {
        if (!table.isSharded() || insert.rows().size() == 1) {
            return List.of();
        }
        return table.columns().stream()
                .filter(column -> column.type().kind().isDated() && column.generatedSql() == null)
                .filter(column -> listed.contains(column)
                        ? partialColumns == null
                                && insert.rows().stream()
                                        .anyMatch(row ->
                                                bound.calls(row.get(listed.indexOf(column)), FunctionKind.STABLE))
                        : hasVaryingDefault(column))
                .toList();
    }

    private static boolean hasVaryingDefault(Column column) {
        return column.defaultSql() != null
                && !CONSTANT.matcher(column.defaultSql()).matches();
    }

    /** The columns that the statement gives values to; null if the database will find fault with them. */
    private @Nullable List<Column> listed(Table table) {
        List<Column> columns = new ArrayList<>();
        int width = width();
        if (insert.columns() == null) {
            table.columns().stream().filter(column -> !column.invisible()).forEach(columns::add);
            boolean fewer = width >= 0 && width < columns.size() && (into.takesAlias() || width == 0);
            columns = fewer ? columns.subList(0, width) : columns;
        }
        for (String name : insert.columns() == null ? List.<String>of() : insert.columns()) {
            Column column = table.column(name);
            if (column == null || (columns.contains(column) && partialColumns == null)) {
                return null;
            }
            columns.add(column);
        }
        int count = columns.size();
        return insert.rows().stream().allMatch(row -> row.size() == count)
                ? columns.stream().distinct().toList()
                : null;
    }

    private int width() {
        Query source = insert.source();
        Select first = source == null ? null : source.first();
        List<Output> outputs = first == null ? null : bound.outputs(bound.block(first));
        return source == null ? insert.rows().get(0).size() : outputs == null ? -1 : outputs.size();
    }

    private List<List<Given>> rows(List<Column> columns, Set<Column> needed) {
        if (!insert.with().tables().isEmpty()
                || partialColumns != null
                || needed.stream().anyMatch(column -> column.generatedSql() != null)) {
            return List.of();
        }
        // Too many rows go through a scratch table too, which gives them back a page at a time.
        if ((long) insert.rows().size() * columns.size() * BYTES_PER_VALUE > Heap.BYTES / 3) {
            return List.of();
        }
        List<List<Given>> rows = new ArrayList<>();
        int supplied = 0;
        for (List<Span> written : insert.rows()) {
            List<Given> row = new ArrayList<>(Collections.nCopies(columns.size(), Given.DEFAULT));
            for (int i = 0; i < written.size(); i++) {
                Span value = written.get(i);
                if (value.size() == 1 && isDefault(value.from())) {
                    continue;
                }
                Operand operand = Operand.simple(tokens, value);
                boolean standalone = operand != null
                        || (bound.blocksIn(value).isEmpty()
                                && !hasBitLiteral(value)
                                && bound.mentions(value).stream().allMatch(mention -> mention.ref() == null));
                if (operand == null && !(standalone && needed.contains(columns.get(i))) && !into.isPortable(value)) {
                    return List.of();
                }
                if (OffloadAnalysis.isOffloaded(target.table(), columns.get(i))
                        && (operand == null || operand.cast() != null)) {
                    return List.of();
                }
                row.set(i, new Given(names.cut(value), operand, standalone));
            }
            for (int i = 0; i < row.size(); i++) {
                supplied += row.get(i).operand() == null && needed.contains(columns.get(i)) ? 1 : 0;
            }
            if (supplied > 0 && supplied + tokens.parameterCount() > MOST_PARAMETERS) {
                return List.of();
            }
            rows.add(row);
        }
        return rows;
    }

    /** Such a literal is a number to a column but bytes to a query. */
    private boolean hasBitLiteral(Span value) {
        return value.anyMatch(at -> (tokens.is(at, TokenKind.STRING) || tokens.is(at, TokenKind.NUMBER))
                && BITS.matcher(tokens.text(at)).lookingAt());
    }

    private Template evaluatedColumns(List<Column> listed, Splices splices) {
        List<Column> all = target.table().columns();
        if (partialColumns != null) {
            return Template.of(" ", splices.cut(partialColumns), " ");
        }
        // MariaDB overlooks a query's bad numbers if columns are listed, so the scratch table gets no list of its own.
        boolean unlisted =
                insert.columns() == null && listed.equals(all) && tokens.has(Feature.WARNS_WHERE_WRITES_FAIL);
        return Template.of(unlisted ? " " : into.list(listed.isEmpty() ? all.subList(0, 1) : listed));
    }

    private Gather evaluation(List<Column> listed) {
        Splices splices = names.copy();
        GatherPlanner planner = new GatherPlanner(analysis, splices, List.of(target));
        planner.stageSources(false);
        Query source = insert.source();

        return planner.gather(Template.of(
                splices.cut(new Span(0, insert.verb().from())),
                insert.ignores(tokens) ? " INSERT IGNORE INTO " : " INSERT INTO ",
                new Slot.TableName(target, false),
                evaluatedColumns(listed, splices),
                source == null ? Template.of("VALUES ", values(splices)) : splices.cut(source.span())));
    }

    private Template values(Splices splices) {
        List<Span> first = insert.rows().get(0);
        if (!first.isEmpty()
                && tokens.isAny(first.get(0).from() - 2, "VALUES", "VALUE")
                && tokens.is(first.get(0).from() - 1, "(")) {
            List<Span> last = insert.rows().get(insert.rows().size() - 1);
            return splices.cut(
                    new Span(first.get(0).from() - 1, last.get(last.size() - 1).to() + 1));
        }
        List<Template> rows = new ArrayList<>();
        for (List<Span> row : insert.rows()) {
            rows.add(Template.of(
                    "(",
                    row.isEmpty()
                            ? Given.DEFAULT.sql()
                            : Template.join(",", row.stream().map(splices::cut).toList()),
                    ")"));
        }
        return Template.join(", ", rows);
    }
}
