package io.shardjdbc.internal.transfer.bulk;

import io.shardjdbc.internal.catalog.MadeUpNames;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.dialect.bulk.ObjectDialect;
import io.shardjdbc.internal.dialect.bulk.PlainTable;
import io.shardjdbc.internal.dialect.bulk.SchemaObject;
import io.shardjdbc.internal.dialect.schema.Inspector;
import io.shardjdbc.internal.dialect.schema.OtherSchemas;
import io.shardjdbc.internal.dialect.schema.SchemaDialect;
import io.shardjdbc.internal.dialect.schema.TablePart;
import io.shardjdbc.internal.dialect.schema.TablePart.PartKind;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.Expressions;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Reads the objects of a plain database or of a node, so that equal ones have equal statements: without the database's
 * own name, which on the shards would lead to the wrong place. Grants to the nodes' account are left out, since that
 * account owns what it makes.
 */
public final class StoredObjects {
    /** A comment is made with its table, and where a table is stored is each node's affair. */
    private static final Pattern NOT_AN_OBJECT = Pattern.compile("^COMMENT |^ALTER .* SET TABLESPACE ");

    private final Connection connection;
    private final Dialect dialect;
    private final Syntax syntax;
    private final OtherSchemas others;
    private final ObjectDialect objects;
    private final String schema;
    private final String nodesAccount;
    private final List<SchemaObject> ofSchema;
    private final Set<String> names = new HashSet<>();

    private StoredObjects(Connection connection, Dialect dialect, BulkConnections bulk) throws SQLException {
        this.connection = connection;
        this.dialect = dialect;
        this.syntax = bulk.layout().syntax();
        this.others = bulk.layout().otherSchemas();
        this.objects = ObjectDialect.of(connection, dialect, others);
        this.schema = dialect.has(Feature.SCHEMAS) ? connection.getSchema() : connection.getCatalog();
        this.nodesAccount = ObjectDialect.of(bulk.connection(bulk.layout().defaultNode()), bulk.dialect(), others)
                .account();
        this.ofSchema = objects.ofSchema();
        PlainTable.list(connection, dialect, others).forEach(table -> names.add(table.name()));
        for (SchemaObject object : ofSchema) {
            names.add(bareName(object, syntax));
        }
    }

    public static StoredObjects of(PlainDatabase plain, BulkConnections bulk) throws SQLException {
        return new StoredObjects(plain.connection(), plain.dialect(), bulk);
    }

    public static StoredObjects of(Node node, BulkConnections bulk) throws SQLException {
        return new StoredObjects(bulk.connection(node), bulk.dialect(), bulk);
    }

    public static Tokens tokens(SchemaObject object, Syntax usual) throws SQLException {
        return Tokens.of(object.creation(), object.syntax(usual));
    }

    /** Without a routine's schema and arguments. */
    public static String bareName(SchemaObject object, Syntax syntax) throws SQLException {
        boolean hasArguments = syntax.has(Feature.TRIGGERS_IN_FUNCTIONS)
                && List.of(SchemaObject.FUNCTION, SchemaObject.PROCEDURE).contains(object.kind());
        if (!hasArguments) {
            return object.name();
        }
        Tokens signature = Tokens.of(object.name(), syntax);
        return signature.name(Expressions.path(signature, 0).last());
    }

    /** Those that are no part of a table's definition, and those of the given tables of a plain database. */
    public List<SchemaObject> with(List<PlainTable> tables) throws SQLException {
        List<SchemaObject> all = ofSchema();
        for (PlainTable table : tables) {
            all.addAll(ofTable(table.name(), table.name()));
        }
        return all;
    }

    public List<SchemaObject> ofSchema() throws SQLException {
        return plain(ofSchema);
    }

    /** A physical table's triggers, policies, grants and settings, as those of its logical table. */
    public List<SchemaObject> ofTable(String physical, String logical) throws SQLException {
        List<SchemaObject> found = new ArrayList<>();
        Inspector inspector = SchemaDialect.of(dialect)
                .inspect(connection, connection.getSchema())
                .including(others);
        for (TablePart part : inspector.definition(physical, false).parts()) {
            if (part.kind() == PartKind.TRIGGER
                    || (part.kind() == PartKind.SETTING
                            && !NOT_AN_OBJECT.matcher(part.template()).find())) {
                found.add(SchemaObject.of(
                        part,
                        MadeUpNames.logical(part.name(), logical, physical),
                        logical,
                        others.quoted(logical, dialect),
                        dialect));
            }
        }
        found.addAll(objects.ofTable(physical, logical));
        return plain(found);
    }

    public List<SchemaObject> uncarried() throws SQLException {
        return objects.uncarried();
    }

    /** The accounts that a grant, a policy or an owner's statement names. */
    public static List<String> accounts(SchemaObject object, Syntax syntax) throws SQLException {
        Tokens tokens = tokens(object, syntax);
        int to = tokens.find(tokens.all(), "TO");
        if (to < 0
                || !List.of(SchemaObject.GRANT, SchemaObject.POLICY, SchemaObject.OWNER)
                        .contains(object.kind())) {
            return List.of();
        }
        Span list = new Span(to + 1, tokens.seek(to, tokens.size(), at -> tokens.isAny(at, "USING", "WITH")));
        return Each.filter(Each.map(tokens.split(list, ","), tokens::text), name -> !name.equalsIgnoreCase("PUBLIC"));
    }

    private List<SchemaObject> plain(List<SchemaObject> found) throws SQLException {
        return Each.map(
                Each.filter(
                        found,
                        object -> object.kind().equals(SchemaObject.POLICY)
                                || !accounts(object, syntax).contains(nodesAccount)),
                object -> object.withCreation(unqualified(object)));
    }

    /** A table or an alias may be named as the database is, so what follows the dot must be in the schema. */
    private String unqualified(SchemaObject object) throws SQLException {
        Tokens tokens = tokens(object, syntax);
        Edits edits = new Edits(tokens);
        for (int at = 0; at < tokens.size(); at++) {
            if (tokens.isName(at)
                    && tokens.is(at + 1, ".")
                    && tokens.isName(at + 2)
                    && !tokens.is(at - 1, ".")
                    && syntax.sameTable(tokens.name(at), schema)
                    && (tokens.is(at + 3, ".") || names.contains(tokens.name(at + 2)))) {
                edits.replace(new Span(at, at + 2), "");
            }
        }
        return edits.isEmpty() ? object.creation() : edits.apply();
    }
}
