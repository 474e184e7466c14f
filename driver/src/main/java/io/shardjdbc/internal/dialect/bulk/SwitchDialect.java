package io.shardjdbc.internal.dialect.bulk;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Literals;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.dialect.schema.Inspector.Code;
import io.shardjdbc.internal.dialect.schema.TablePart;
import io.shardjdbc.internal.dialect.schema.TableShape;
import io.shardjdbc.internal.error.Each;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The statements that put one node's new shards in the place of its old ones. Whoever is killed while running them, they can
 * be run again as long as the last rename has not happened. Names come quoted.
 */
public record SwitchDialect(Syntax syntax) {
    public static final String UPDATABLE_VIEW = "updatable view";

    /** A table, index or constraint is already there, or not there. */
    private static final Set<Integer> H2_RENAMED_BEFORE = Set.of(42101, 42102, 42103, 42111, 42112, 90045, 90057);

    private static final String DEPENDENT_VIEWS = """
            SELECT set_config('shard.views', CAST(ARRAY(
                SELECT format('CREATE OR REPLACE VIEW %%s%%s AS %%s', v.oid::regclass,
                    ' WITH (' || array_to_string(reloptions, ', ') || ')', pg_get_viewdef(v.oid))
                FROM pg_class v WHERE relkind = 'v' AND v.oid IN (SELECT ev_class FROM pg_rewrite r
                    JOIN pg_depend ON classid = 'pg_rewrite'::regclass AND objid = r.oid WHERE refobjid = to_regclass(%s))
            ) AS text), true)""";

    private static final String REPLACE_VIEWS = """
            DO $shard$ DECLARE statement text; BEGIN
                FOREACH statement IN ARRAY CAST(current_setting('shard.views') AS text[]) LOOP EXECUTE statement; END LOOP;
            END $shard$""";

    private static final String SEQUENCE_OPTIONS = """
            SELECT format('START WITH %s INCREMENT BY %s MINVALUE %s MAXVALUE %s CACHE %s %sCYCLE',
                seqstart, seqincrement, seqmin, seqmax, seqcache, CASE WHEN NOT seqcycle THEN 'NO ' END)
            FROM pg_sequence WHERE seqrelid = to_regclass(?)""";

    private static final String SEQUENCE_GRANTS = """
            SELECT format('GRANT %s ON SEQUENCE %s TO %s', privilege_type, CAST(? AS text),
                CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
            FROM pg_class, aclexplode(relacl) WHERE oid = to_regclass(?) AND grantee <> relowner""";

    /**
     * A statement, or else a table's change of name.
     *
     * @param renamed with its schema; null for a statement
     * @param text the new name, without a schema, or the statement
     */
    public record Step(@Nullable String renamed, String text) {
        public static List<Step> of(List<String> statements) {
            return Each.map(statements, sql -> new Step(null, sql));
        }
    }

    /** MySQL makes all renames in one atomic statement, which comes last. */
    public List<String> statements(List<Step> steps) {
        if (!dialect().isMySqlFamily()) {
            return Each.map(
                    steps,
                    step -> step.renamed == null
                            ? step.text
                            : "ALTER TABLE " + step.renamed + " RENAME TO " + step.text);
        }
        List<String> statements = Each.map(Each.filter(steps, step -> step.renamed == null), Step::text);
        statements.add("RENAME TABLE "
                + Each.join(
                        Each.filter(steps, step -> step.renamed != null),
                        ", ",
                        step -> step.renamed + " TO " + step.text));
        return statements;
    }

    /** Runs them. Where DDL is transactional, {@code commits} may be false, to see whether they would succeed. */
    public boolean run(Connection connection, List<String> statements, boolean commits) throws SQLException {
        if (dialect() != Dialect.POSTGRESQL) {
            for (String sql : statements) {
                runUnlessDone(connection, sql);
            }
            return true;
        }
        return Queries.inTransaction(connection, commits, () -> {
            Queries.execute(connection, String.join(";\n", statements));
            return true;
        });
    }

    private void runUnlessDone(Connection connection, String sql) throws SQLException {
        try {
            Queries.execute(connection, sql);
        } catch (SQLException e) {
            if (dialect() != Dialect.H2 || !sql.contains(" RENAME ") || !H2_RENAMED_BEFORE.contains(e.getErrorCode())) {
                throw e;
            }
        }
    }

    /** Whether a part of a definition makes a trigger, or turns one on or off. */
    public boolean concernsTrigger(TablePart part) {
        return part.kind() == TablePart.PartKind.TRIGGER
                || (part.kind() == TablePart.PartKind.SETTING
                        && part.sql("", "").matches("(?s)ALTER TABLE +(DISABLE|ENABLE \\w+) TRIGGER .*"));
    }

    /** Frees the name of an old shard's trigger, where a new one's could not have it too. */
    public List<String> freeTriggerName(String name) {
        return dialect().isMySqlFamily() ? List.of("DROP TRIGGER IF EXISTS " + name) : List.of();
    }

    /** Gives a table such a part. */
    public List<String> addTrigger(TablePart part, String name, String table) {
        String mode = part.sqlMode();
        List<String> statements = new ArrayList<>(freeTriggerName(name));
        statements.addAll(
                mode == null
                        ? List.of(part.sql(name, table))
                        : List.of(
                                "SET @shard_mode = @@sql_mode, sql_mode = '" + mode + "'",
                                part.sql(name, table),
                                "SET sql_mode = @shard_mode"));
        return statements;
    }

    /** Whether a view keeps to a table whatever that is called. Elsewhere it keeps to the name. */
    public boolean viewsFollowTables() {
        return dialect() == Dialect.POSTGRESQL;
    }

    /** Reads the views of a table that is about to give its name to another, for {@link #moveViews}. */
    public List<String> rememberViews(String table) {
        return viewsFollowTables() ? List.of(DEPENDENT_VIEWS.formatted(Literals.string(table, syntax))) : List.of();
    }

    /** Turns the views of {@link #rememberViews} to the table that now has the name. */
    public List<String> moveViews() {
        return viewsFollowTables() ? List.of(REPLACE_VIEWS) : List.of();
    }

    /** Has the node's views, all of which are given, look up their tables' names again. */
    public List<String> recompileViews(List<String> views) {
        return dialect() == Dialect.H2 ? Each.map(views, view -> "ALTER VIEW " + view + " RECOMPILE") : List.of();
    }

    /** Makes a view, or replaces one and keeps its grants. The views above it need not be valid. */
    public List<String> replaceView(SchemaObject view) {
        String sql =
                view.creation().replaceFirst("CREATE", "CREATE OR REPLACE" + (dialect() == Dialect.H2 ? " FORCE" : ""));
        return view.settings().isEmpty()
                ? List.of(sql)
                : List.of(
                        "SET @shard_mode = @@sql_mode, @shard_collation = @@collation_connection",
                        view.settings(),
                        sql,
                        "SET sql_mode = @shard_mode, collation_connection = @shard_collation");
    }

    /**
     * The queries on the server that may read this schema's tables, and that the driver cannot answer for: other schemas'
     * views, materialized views and policies. The kind of a view that takes writes is {@link #UPDATABLE_VIEW}.
     */
    public List<Code> queriesOutOfReach(Connection connection) throws SQLException {
        String sql = switch (dialect()) {
            case MYSQL, MARIADB -> """
                    SELECT IF(IS_UPDATABLE = 'YES', 'updatable view', 'view'), CONCAT(TABLE_SCHEMA, '.', TABLE_NAME), VIEW_DEFINITION
                    FROM information_schema.VIEWS WHERE TABLE_SCHEMA <> DATABASE() AND LOCATE(DATABASE(), VIEW_DEFINITION)""";
            case POSTGRESQL -> """
                    SELECT CASE WHEN relkind = 'm' THEN 'materialized view' WHEN pg_relation_is_updatable(c.oid, false) > 0
                        THEN 'updatable view' ELSE 'view' END, c.oid::regclass::text, pg_get_viewdef(c.oid)
                    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE relkind = 'm'
                        OR (relkind = 'v' AND nspname NOT IN (current_schema(), 'pg_catalog', 'information_schema'))
                    UNION ALL SELECT 'policy', polname, concat_ws(' AND ', pg_get_expr(polqual, polrelid), pg_get_expr(polwithcheck, polrelid))
                    FROM pg_policy""";
            case H2 -> """
                    SELECT 'view', TABLE_SCHEMA || '.' || TABLE_NAME, VIEW_DEFINITION FROM INFORMATION_SCHEMA.VIEWS
                    WHERE TABLE_SCHEMA NOT IN (CURRENT_SCHEMA, 'INFORMATION_SCHEMA', 'PG_CATALOG')""";
        };
        return Queries.list(connection, sql, row -> new Code(row.getString(1), row.getString(2), "", row.getString(3)));
    }

    /** Whether a new model shard is made without its counters, and takes the old one's by {@link #moveSequence}. */
    public boolean movesSequences() {
        return dialect() == Dialect.POSTGRESQL;
    }

    /**
     * Lets a column of the new model shard go on with the old one's sequence. That of an identity cannot change hands, so it
     * is locked by a rename, and another is started where it stands.
     *
     * @param spareName for that rename, with and without its schema
     */
    public List<String> moveSequence(
            Connection connection, TableShape.ColumnShape field, String model, List<String> spareName)
            throws SQLException {
        TableShape.IdCounter counter = Objects.requireNonNull(field.counter());
        String sequence = counter.sequence();
        String column = syntax.quote(field.name());
        String alter = "ALTER TABLE " + model + " ALTER COLUMN " + column;
        if (field.defaultSql() != null || sequence == null) {
            String numbering = alter + " SET DEFAULT " + field.defaultSql();
            return counter.ownName() == null
                    ? List.of(numbering)
                    : List.of(numbering, "ALTER SEQUENCE " + sequence + " OWNED BY " + model + "." + column);
        }
        List<String> statements = new ArrayList<>(List.of(
                "ALTER SEQUENCE " + sequence + " RENAME TO " + spareName.get(1),
                "%s ADD GENERATED %s AS IDENTITY (SEQUENCE NAME %s %s)"
                        .formatted(
                                alter,
                                counter.always() ? "ALWAYS" : "BY DEFAULT",
                                sequence,
                                Queries.value(connection, SEQUENCE_OPTIONS, sequence)),
                "SELECT setval(%s, last_value, is_called) FROM %s"
                        .formatted(Literals.string(sequence, syntax), spareName.get(0))));
        statements.addAll(Queries.column(connection, SEQUENCE_GRANTS, sequence, sequence));
        return statements;
    }

    /** Moves a sequence past another, if that exists and is further on. */
    public String overtake(String sequence, String other) {
        return "SELECT setval(%s, other) FROM %s, pg_sequence_last_value(to_regclass(%s)) other WHERE other > last_value"
                .formatted(Literals.string(sequence, syntax), sequence, Literals.string(other, syntax));
    }

    private Dialect dialect() {
        return syntax.dialect();
    }
}
