package io.shardjdbc.internal.transfer.verify;

import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.dialect.bulk.SchemaObject;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.PlainDatabase;
import io.shardjdbc.internal.transfer.bulk.StoredObjects;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Compares a plain database's views, routines, triggers, rules, policies and grants with those on the nodes: a table's on
 * each of its shards, and functions on every node.
 */
final class ObjectComparison {
    /** The nodes may have more of these than the plain database: for their own accounts, or for the driver. */
    private static final Set<String> MAY_BE_EXTRA =
            Set.of(SchemaObject.GRANT, SchemaObject.OWNER, SchemaObject.SEQUENCE, "extension");

    private static final Pattern WORD_GAP = Pattern.compile("(?U)\\W+");

    /** A list of VARCHARs is printed with a cast of the whole, and once that is read back, with a cast of each. */
    private static final Pattern CAST_TO_TEXT = Pattern.compile(
            "\\((ARRAY\\[(?:'[^']*+'|[^'\\]])*+])\\)::text\\[]|\\(((?:'[^']*+')++::character varying)\\)::text");

    private record ObjectFault(String title, String fault) {}

    private final BulkConnections bulk;
    private final PlainDatabase plain;
    private final Set<String> leftBehind;
    private final Set<String> relations = new HashSet<>();
    private final Map<ObjectFault, List<String>> places = new LinkedHashMap<>();

    /** @param leftBehind the titles of objects that are known to be missing */
    ObjectComparison(BulkConnections bulk, PlainDatabase plain, Set<String> leftBehind) {
        this.bulk = bulk;
        this.plain = plain;
        this.leftBehind = leftBehind;
    }

    /** @param tables those that both have, by the plain database's name */
    void run(Map<String, TableLayout> tables, Findings findings) throws SQLException {
        Layout layout = bulk.layout();
        StoredObjects source = StoredObjects.of(plain, bulk);
        relations.addAll(tables.keySet());
        source.ofSchema().stream()
                .filter(object -> object.kind().endsWith(SchemaObject.VIEW))
                .forEach(view -> relations.add(view.name()));
        Map<Node, StoredObjects> nodes = new HashMap<>();
        for (Node node : layout.nodes().all()) {
            StoredObjects objects = StoredObjects.of(node, bulk);
            nodes.put(node, objects);
            if (node == layout.defaultNode()) {
                compare(source.ofSchema(), objects.ofSchema(), "on " + node);
            } else {
                compare(
                        Each.filter(source.ofSchema(), this::canBeAnywhere),
                        Each.filter(objects.ofSchema(), this::canBeAnywhere),
                        "on " + node);
            }
        }
        for (Map.Entry<String, TableLayout> table : tables.entrySet()) {
            List<SchemaObject> expected = source.ofTable(table.getKey(), table.getKey());
            for (Shard shard : bulk.databases().found(table.getValue())) {
                StoredObjects node = Objects.requireNonNull(nodes.get(shard.node()));
                compare(expected, node.ofTable(shard.name(), table.getKey()), shard.name() + " on " + shard.node());
            }
        }
        places.forEach((found, where) -> findings.add(
                found.title(),
                found.fault(),
                where.stream().limit(Findings.MOST_NAMED).toList()));
    }

    private void compare(List<SchemaObject> expected, List<SchemaObject> actual, String place) throws SQLException {
        Map<String, SchemaObject> unmatched = new LinkedHashMap<>();
        actual.forEach(object -> unmatched.put(object.title(), object));
        for (SchemaObject object : expected) {
            SchemaObject twin = unmatched.remove(object.title());
            if (twin == null || differ(object, twin)) {
                add(
                        object,
                        twin == null
                                ? "it is missing from the shards"
                                : "its definition differs from the plain database's",
                        place);
            }
        }
        for (SchemaObject extra : unmatched.values()) {
            if (!MAY_BE_EXTRA.contains(extra.kind()) && !PlainDatabase.isOwn(extra.name())) {
                add(extra, "it is missing from the plain database", place);
            }
        }
    }

    private void add(SchemaObject object, String fault, String place) {
        if (!leftBehind.contains(object.title())) {
            places.computeIfAbsent(new ObjectFault(object.title(), fault), first -> new ArrayList<>())
                    .add(place);
        }
    }

    /** A node that lacks a table or view may have declined a function that names it. */
    private boolean canBeAnywhere(SchemaObject object) {
        return object.isForEveryNode()
                && WORD_GAP.splitAsStream(object.creation()).noneMatch(relations::contains)
                && relations.stream().map(bulk.dialect()::quote).noneMatch(object.creation()::contains);
    }

    /** A sequence's text may hold its position, and each release of a server prints queries and types its own way. */
    private boolean differ(SchemaObject expected, SchemaObject actual) throws SQLException {
        boolean asWritten = List.of(SchemaObject.FUNCTION, SchemaObject.PROCEDURE, SchemaObject.TRIGGER)
                .contains(expected.kind());
        if (expected.kind().equals(SchemaObject.SEQUENCE)
                || expected.creation().isEmpty()
                || actual.creation().isEmpty()
                || (!asWritten
                        && !release(plain.connection())
                                .equals(release(bulk.connection(bulk.layout().defaultNode()))))) {
            return false;
        }
        return !words(expected).equals(words(actual))
                || (asWritten && !expected.settings().equals(actual.settings()));
    }

    private static List<Integer> release(Connection connection) throws SQLException {
        DatabaseMetaData server = connection.getMetaData();
        return List.of(
                server.getDatabaseMajorVersion(),
                server.getDatabaseProductName().equals("PostgreSQL") ? 0 : server.getDatabaseMinorVersion());
    }

    /** The driver puts the query of another schema's view of a listed table in a derived table, which takes no writes. */
    private static Tokens unwrapped(Tokens view) throws SQLException {
        int from = view.find(view.all(), "FROM", "(");
        if (!view.are(0, "CREATE", "VIEW")
                || from < 0
                || view.closer(from + 1) != view.size() - 2
                || !view.is(view.size() - 1, "query")) {
            return view;
        }
        Span query = new Span(view.find(view.all(), "SELECT"), view.size());
        return unwrapped(
                new Edits(view).replace(query, view.text(view.inside(from + 1))).result());
    }

    /** A view on the default node names model shards, each with its table's name as an alias. */
    private List<String> words(SchemaObject object) throws SQLException {
        Layout layout = bulk.layout();
        Tokens tokens = unwrapped(StoredObjects.tokens(
                object.withCreation(CAST_TO_TEXT.matcher(object.creation()).replaceAll("$1$2")), layout.syntax()));
        List<String> words = new ArrayList<>();
        for (int at = 0; at < tokens.size(); at++) {
            String word = tokens.isName(at) ? tokens.name(at) : tokens.text(at);
            String owner = tokens.isName(at) ? layout.bareOwnerOf(word) : null;
            String logical = owner == null ? word : owner;
            if (owner != null && tokens.isName(at + 1) && tokens.name(at + 1).equals(logical)) {
                at++;
            }
            words.add(logical);
        }
        return words;
    }
}
