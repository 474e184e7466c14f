package io.shardjdbc.internal.transfer.load;

import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.bulk.ObjectDialect;
import io.shardjdbc.internal.dialect.bulk.SchemaObject;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.schema.CodeForecast;
import io.shardjdbc.internal.sql.Name;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.StoredObjects;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Finds which of a plain database's objects cannot work on the shards. Changes nothing. */
final class ObjectTriage {
    private static final Set<String> ROUTINES = Set.of(SchemaObject.FUNCTION, SchemaObject.PROCEDURE);

    private final BulkConnections bulk;
    private final Layout layout;
    private final Map<List<?>, Optional<String>> verdictsOfNodes = new HashMap<>();

    ObjectTriage(BulkConnections bulk) {
        this.bulk = bulk;
        this.layout = bulk.layout();
    }

    /**
     * Returns the objects in their order, each with its obstacle if it has one.
     *
     * @param tables as they will be
     */
    List<SchemaObject> judge(List<SchemaObject> objects, List<Table> tables, List<ForeignKey> keys)
            throws SQLException {
        Map<String, String> views = new HashMap<>();
        Map<String, String> functions = new HashMap<>();
        for (SchemaObject object : objects) {
            if (object.kind().equals(SchemaObject.VIEW)) {
                views.put(object.name(), object.creation());
            } else if (object.kind().equals(SchemaObject.FUNCTION)
                    && object.name().endsWith("()")) {
                functions.put(StoredObjects.bareName(object, layout.syntax()), object.creation());
            }
        }
        CodeForecast forecast = new CodeForecast(bulk.databases(), tables, keys, views, functions);
        List<SchemaObject> judged = new ArrayList<>();
        for (SchemaObject object : objects) {
            String obstacle = object.obstacle().isEmpty()
                    ? forecast.obstacle(StoredObjects.tokens(object, layout.syntax()), object.subject())
                    : object.obstacle();
            judged.add(object.withObstacle(obstacle != null ? obstacle : onNodes(object)));
        }
        List<SchemaObject> left =
                Each.filter(judged, object -> !object.obstacle().isEmpty());
        for (int next = 0; next < left.size(); next++) {
            for (int i = 0; i < judged.size(); i++) {
                if (judged.get(i).obstacle().isEmpty() && needs(judged.get(i), left.get(next))) {
                    judged.set(
                            i,
                            judged.get(i)
                                    .withObstacle(
                                            "it needs the " + left.get(next).title()));
                    left.add(judged.get(i));
                }
            }
        }
        return judged;
    }

    /** A right or a role that one of the object's nodes lacks; empty if none. */
    private String onNodes(SchemaObject object) throws SQLException {
        if (layout.isForeseen()) {
            return "";
        }
        List<String> accounts = StoredObjects.accounts(object, layout.syntax());
        Set<Node> nodes = new LinkedHashSet<>(List.of(layout.defaultNode()));
        nodes.addAll(
                object.isForEveryNode()
                        ? layout.nodes().all()
                        : layout.of(object.subject()).nodes());
        for (Node node : nodes) {
            Optional<String> obstacle = Each.computeIfAbsent(
                    verdictsOfNodes,
                    List.of(node, object.kind(), accounts),
                    first -> Optional.ofNullable(
                            ObjectDialect.of(bulk.connection(node), bulk.dialect(), layout.otherSchemas())
                                    .obstacle(object.kind(), accounts)));
            if (obstacle.isPresent()) {
                return "on " + node + ", " + obstacle.get();
            }
        }
        return "";
    }

    private boolean needs(SchemaObject object, SchemaObject other) throws SQLException {
        boolean isRoutine = ROUTINES.contains(other.kind());
        boolean isRelation =
                other.kind().endsWith(SchemaObject.VIEW) || other.kind().endsWith("table");
        if ((isRoutine || isRelation) && object.subject().equals(other.name())) {
            return true;
        }
        String name = StoredObjects.bareName(other, layout.syntax());
        if (object.kind().equals(SchemaObject.SETTING) || object.kind().equals(SchemaObject.GRANT)) {
            Tokens tokens = StoredObjects.tokens(object, layout.syntax());
            return object.subject().equals(other.subject())
                    && tokens.is(tokens.size() - 2, other.kind())
                    && isName(tokens, tokens.size() - 1, name);
        }
        boolean isNamesake =
                StoredObjects.bareName(object, layout.syntax()).equals(name) && ROUTINES.contains(object.kind());
        return (isRoutine || isRelation)
                && !isNamesake
                && names(StoredObjects.tokens(object, layout.syntax()), name, isRoutine);
    }

    /** On PostgreSQL a routine's body is a string. */
    private boolean names(Tokens tokens, String name, boolean asRoutine) throws SQLException {
        for (int at = 0; at < tokens.size(); at++) {
            boolean isBody = tokens.is(at, TokenKind.STRING) && tokens.text(at).startsWith("$");
            boolean isCall = isName(tokens, at, name) && (tokens.is(at + 1, "(") || tokens.is(at - 1, "CALL"));
            if ((asRoutine && isCall)
                    || (isBody && names(Tokens.of(tokens.string(at), tokens.syntax()), name, asRoutine))) {
                return true;
            }
        }
        return !asRoutine
                && tokens.parsed().tablesInCode().stream()
                        .anyMatch(use -> layout.syntax().sameTable(filed(use.table()), name));
    }

    private String filed(Name table) {
        List<String> qualifier = table.qualifier();
        return layout.otherSchemas()
                .filed(qualifier.isEmpty() ? null : qualifier.get(qualifier.size() - 1), table.name());
    }

    private boolean isName(Tokens tokens, int at, String name) {
        return tokens.isName(at) && layout.syntax().sameColumn(tokens.name(at), name);
    }
}
