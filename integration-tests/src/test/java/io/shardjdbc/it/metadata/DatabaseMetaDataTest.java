package io.shardjdbc.it.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Answer;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;

class DatabaseMetaDataTest {
    private static final Shop SHOP = new Shop();

    private interface Listing {
        ResultSet of(DatabaseMetaData data, String catalog, String schema, String table) throws SQLException;
    }

    @AfterAll
    static void close() throws SQLException {
        SHOP.close();
    }

    @OnEngines
    void patternsMatchLogicalNames(Engine engine) throws SQLException {
        Map<String, Listing> listings = new LinkedHashMap<>();
        listings.put("tables", (data, catalog, schema, name) -> data.getTables(catalog, schema, name, null));
        listings.put(
                "only tables", (data, db, schema, name) -> data.getTables(db, schema, name, new String[] {"TABLE"}));
        listings.put("columns", (data, catalog, schema, name) -> data.getColumns(catalog, schema, name, "%"));
        listings.put("id columns", (data, catalog, schema, name) -> data.getColumns(catalog, schema, name, "%id"));

        assertSame(
                engine,
                listings,
                List.of("%", "users", "remarks", "u%", "%s", "_ar", "users\\_0", "users_%", "shard%"));
    }

    @OnEngines
    void keysAndIndexesHaveTheUsersNames(Engine engine) throws SQLException {
        Map<String, Listing> listings = new LinkedHashMap<>();
        listings.put("primary key", DatabaseMetaData::getPrimaryKeys);
        listings.put("imported", DatabaseMetaData::getImportedKeys);
        listings.put("exported", DatabaseMetaData::getExportedKeys);
        listings.put(
                "cross",
                (data, db, schema, name) ->
                        data.getCrossReference(db, schema, name, db, schema, stored(engine, "orders")));
        listings.put("row id", (data, db, schema, name) -> data.getBestRowIdentifier(db, schema, name, 0, true));
        listings.put("indexes", (data, db, schema, name) -> data.getIndexInfo(db, schema, name, false, true));

        assertSame(engine, listings, Shop.TABLES);
    }

    @OnEngines
    void listingsOfOtherThingsShowNoShardEither(Engine engine) throws SQLException {
        Map<String, Listing> listings = new LinkedHashMap<>();
        listings.put("types", (data, catalog, schema, name) -> data.getTypeInfo());
        listings.put("table types", (data, catalog, schema, name) -> data.getTableTypes());
        listings.put("user's types", (data, catalog, schema, name) -> data.getUDTs(catalog, schema, name, null));
        // On MariaDB, Connector/J reads these from a table that only an administrator may read.
        if (engine != Engine.MARIADB_CONNECTOR_J) {
            listings.put("privileges", DatabaseMetaData::getTablePrivileges);
        }
        listings.put("procedures", DatabaseMetaData::getProcedures);
        listings.put("functions", DatabaseMetaData::getFunctions);

        assertSame(engine, listings, List.of("%"));
    }

    @OnEngines
    void capabilitiesAreTheNodes(Engine engine) throws SQLException, ReflectiveOperationException {
        Fixture db = SHOP.on(engine);
        DatabaseMetaData logical = db.sharded().getMetaData();
        for (Method method : DatabaseMetaData.class.getMethods()) {
            boolean fact = method.getParameterCount() == 0
                    && method.getReturnType() != ResultSet.class
                    && !Set.of("getURL", "getConnection", "getRowIdLifetime").contains(method.getName());
            if (fact) {
                assertThat(method.invoke(logical))
                        .as(method.getName())
                        .isEqualTo(method.invoke(db.plain().getMetaData()));
            }
        }
        assertThat(logical.getConnection()).isSameAs(db.sharded());
        assertThat(logical.getURL()).startsWith(db.nodeUrl(0).substring(0, 9)).doesNotContain("password=app");
    }

    @OnEngines
    void aListingLeadsBackToTheLogicalConnectionOnly(Engine engine) throws SQLException {
        Connection logical = SHOP.on(engine).sharded();
        try (ResultSet tables = logical.getMetaData().getTables(logical.getCatalog(), null, "%", null)) {
            assertThat(
                            tables.getStatement() == null
                                    ? logical
                                    : tables.getStatement().getConnection())
                    .isSameAs(logical);
        }
    }

    private static void assertSame(Engine engine, Map<String, Listing> listings, List<String> names)
            throws SQLException {
        List<String> differences = new ArrayList<>();
        for (Map.Entry<String, Listing> listing : listings.entrySet()) {
            for (String name : names) {
                Shop.difference(SHOP.on(engine), (connection, database) -> {
                            try (ResultSet rows = listing.getValue()
                                    .of(
                                            connection.getMetaData(),
                                            database,
                                            connection.getSchema(),
                                            stored(engine, name))) {
                                Answer answer = Answer.of(rows);
                                return comparable(engine, listing.getKey(), answer);
                            }
                        })
                        .ifPresent(difference -> differences.add(listing.getKey() + " of " + name + ": " + difference));
            }
        }
        assertThat(differences).withFailMessage(String.join("\n", differences)).isEmpty();
    }

    /** An index's figures are those of one shard, and Connector/J does not say which key a real foreign key refers to. */
    private static Answer comparable(Engine engine, String listing, Answer answer) {
        boolean keys = List.of("imported", "exported", "cross").contains(listing);
        int width = listing.equals("indexes") ? 10 : keys && engine.usesConnectorJ() ? 12 : Integer.MAX_VALUE;
        List<String> rows = answer.rows().stream()
                .map(row -> Stream.of(row.split(", ")).limit(width).collect(Collectors.joining(", ")))
                .toList();
        return new Answer(answer.columns(), rows, -1, null);
    }

    private static String stored(Engine engine, String name) {
        return engine == Engine.H2 ? name.toUpperCase(Locale.ROOT) : name;
    }
}
