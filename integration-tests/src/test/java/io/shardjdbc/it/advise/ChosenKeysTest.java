package io.shardjdbc.it.advise;

import static io.shardjdbc.testkit.Engine.H2;
import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.ShardDriver;
import io.shardjdbc.internal.config.ConfigLoader;
import io.shardjdbc.internal.config.TablePlacement;
import io.shardjdbc.it.cli.Cli;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The choice is the same on every database, so most of it is tried on the cheapest. */
class ChosenKeysTest {
    private static final String TPCC = "warehouse=w_id district=d_w_id customer=c_w_id history=h_w_id orders=o_w_id"
            + " new_order=no_w_id order_line=ol_w_id stock=s_w_id item=broadcast";
    private static final String TPCH = "lineitem=l_orderkey orders=o_orderkey partsupp=ps_partkey customer=c_custkey"
            + " part=broadcast supplier=broadcast nation=broadcast region=broadcast";
    private static final String MARKET = """
            users=id user_profiles=user_id user_roles=user_id addresses=user_id sessions=user_id notifications=user_id
            cards=user_id wishes=user_id cart_lines=user_id loyalty_points=user_id consents=user_id searches=user_id
            reviews=user_id orders=id order_lines=order_id order_events=order_id payments=order_id shipments=order_id
            invoices=order_id order_coupons=order_id refunds=order_id tickets=id ticket_messages=ticket_id
            ticket_files=ticket_id page_views=id outbox=id products=broadcast sellers=broadcast brands=broadcast
            categories=broadcast regions=broadcast countries=broadcast currencies=broadcast languages=broadcast
            coupons=broadcast carriers=broadcast warehouses=broadcast roles=broadcast order_states=broadcast
            payment_methods=broadcast return_reasons=broadcast ticket_topics=broadcast""";

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theKeysAreThoseOfAnExpertWithOrWithoutForeignKeys(boolean declared) throws Exception {
        assertChosen("tpcc", declared, TPCC);
        assertChosen("tpch", declared, TPCH);
        assertChosen("market", declared, MARKET);
        assertChosen(
                "shop",
                declared,
                "customers=id addresses=customer_id orders=id order_items=order_id payments=order_id products=broadcast categories=broadcast countries=broadcast");
        assertChosen(
                "tenants",
                declared,
                "companies=id users=company_id projects=company_id tasks=company_id comments=company_id audit_entries=company_id plans=broadcast priorities=broadcast");
    }

    private static void assertChosen(String schema, boolean declared, String expected) throws Exception {
        try (Fixture db = Fixture.create(H2, 2, "")) {
            SampleSchema.create(db.plain(), H2, schema, declared);
            assertThat(placements(advise(db))).as(schema).containsExactlyInAnyOrder(expected.split("\\s+", -1));
        }
    }

    @OnEngines(MARIADB)
    void tpccImports(Engine engine) throws Exception {
        assertImports(
                engine, "tpcc", TPCC, "--queries", SampleSchema.file("tpcc.sql").toString());
    }

    @OnEngines(POSTGRESQL)
    void tpchImports(Engine engine) throws Exception {
        assertImports(
                engine, "tpch", TPCH, "--queries", SampleSchema.file("tpch.sql").toString());
    }

    private static void assertImports(Engine engine, String schema, String expected, String... options)
            throws Exception {
        try (Fixture db = Fixture.create(engine, 2, "")) {
            SampleSchema.create(db.plain(), engine, schema, true);
            Path config = advise(
                    db,
                    Stream.concat(Stream.of("--shards", "2"), Stream.of(options))
                            .toArray(String[]::new));
            assertThat(placements(config)).containsExactlyInAnyOrder(expected.split("\\s+", -1));
            Cli imported = Cli.run("import", "-c", config.toString(), "--from", db.plainUrl());
            ShardDriver.shutdown(Fixture.url(config));
            assertThat(imported.code()).as(imported.err()).isZero();
        }
    }

    @Test
    void statementsOutweighTheSchema() throws Exception {
        try (Fixture db = Fixture.create(H2, 2, "")) {
            SampleSchema.create(db.plain(), H2, "shop", true);
            String script = "SELECT * FROM orders WHERE customer_id = 1;\n".repeat(60)
                    + "SELECT * FROM customers c JOIN orders o ON o.customer_id = c.id WHERE c.id = 1;\n".repeat(30)
                    + "SELECT * FROM order_items WHERE order_id = 1;\n".repeat(10)
                    + "UPDATE products SET price = 1 WHERE id = 1;\n".repeat(10);
            Path queries = Files.writeString(db.config().resolveSibling("queries.sql"), script);
            assertThat(placements(advise(db, "--queries", queries.toString())))
                    .contains("orders=customer_id", "customers=id", "order_items=order_id")
                    .doesNotContain("products=broadcast");
        }
    }

    @Test
    void theColumnThatPicksTheRowsOutweighsAJoinToTheirOwners() throws Exception {
        try (Fixture db = Fixture.create(H2, 2, "")) {
            Sql.execute(
                    db.plain(),
                    "CREATE TABLE person (id INT PRIMARY KEY) AS SELECT X FROM SYSTEM_RANGE(0, 199)",
                    "CREATE TABLE room (id INT PRIMARY KEY) AS SELECT X FROM SYSTEM_RANGE(0, 96)",
                    "CREATE TABLE message (id INT PRIMARY KEY, room_id INT, person_id INT)"
                            + " AS SELECT X, MOD(X, 97), MOD(X, 200) FROM SYSTEM_RANGE(1, 900)");
            Path queries = Files.writeString(
                    db.config().resolveSibling("queries.sql"),
                    "SELECT * FROM message m JOIN person p ON p.id = m.person_id WHERE m.room_id = ?;");
            assertThat(placements(advise(db, "--queries", queries.toString()))).contains("message=room_id");
        }
    }

    @OnEngines(MARIADB)
    void aDatabaseThatIsANodeAlreadyIsSplitWhereItIs(Engine engine) throws Exception {
        try (Fixture db = Fixture.create(engine, 2, "")) {
            Sql.execute(db.sharded(), "CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1), (2)");
            String config = db.config().resolveSibling("advised.yaml").toString();
            assertThat(Cli.run(db, "advise", "--from", db.nodeUrl(0), "--write", config, "--shards", "2")
                            .out())
                    .contains("The database is a node already")
                    .doesNotContain("shard_catalog");
            assertThat(Cli.run(db, "reshard", "--to", config, "--dry-run").out())
                    .contains("Would move 2 of 2 rows");
        }
    }

    @Test
    void idsWithAStepAreHashedAndTheirChildrenToo() throws Exception {
        try (Fixture db = Fixture.create(H2, 2, "")) {
            Sql.execute(
                    db.plain(),
                    "CREATE TABLE post (id BIGINT PRIMARY KEY) AS SELECT X * 4096 FROM SYSTEM_RANGE(1, 400)",
                    "CREATE TABLE note (post_id BIGINT PRIMARY KEY) AS SELECT X * 4096 FROM SYSTEM_RANGE(1, 9)");
            assertThat(Files.readString(advise(db)))
                    .contains(
                            "POST: {key: ID, rule: {type: murmur, count: 8}}",
                            "NOTE: {key: POST_ID, rule: {type: murmur, count: 8}}");
        }
    }

    @Test
    void namesThatOnlyLookLikeLinksOrTenantsAreNone() throws Exception {
        try (Fixture db = Fixture.create(H2, 2, "")) {
            String rows = " FROM SYSTEM_RANGE(1, 400)";
            Sql.execute(
                    db.plain(),
                    "CREATE TABLE wp_users (id INT PRIMARY KEY, site_id INT) AS SELECT X, MOD(X, 2)" + rows,
                    "CREATE TABLE wp_posts (id INT PRIMARY KEY, site_id INT) AS SELECT X, MOD(X, 2)" + rows,
                    "CREATE TABLE wp_usermeta (umeta_id INT PRIMARY KEY, user_id INT, site_id INT) AS SELECT X, X, MOD(X, 2)"
                            + rows,
                    "CREATE TABLE wp_postmeta (meta_id INT PRIMARY KEY, post_id INT, site_id INT) AS SELECT X, X, MOD(X, 2)"
                            + rows);
            assertThat(placements(advise(db)))
                    .containsExactlyInAnyOrder(
                            "wp_users=id", "wp_usermeta=user_id", "wp_posts=id", "wp_postmeta=post_id");
        }
    }

    private static Path advise(Fixture db, String... options) throws SQLException {
        Path config = db.config().resolveSibling("advised.yaml");
        Cli advised = Cli.run(
                db,
                "advise",
                Stream.concat(Stream.of("--from", db.plainUrl(), "--write", config.toString()), Stream.of(options))
                        .toArray(String[]::new));
        assertThat(advised.code()).as(advised.err()).isZero();
        assertThat(advised.out()).contains("Nothing here would stop an import.");
        return config;
    }

    private static List<String> placements(Path config) throws SQLException {
        return ConfigLoader.load(config.toString()).tables().values().stream()
                .map(table -> table.name() + "="
                        + (table.placement() instanceof TablePlacement.Sharded sharded
                                ? sharded.key()
                                : table.placement() instanceof TablePlacement.Broadcast ? "broadcast" : "whole"))
                .map(entry -> entry.toLowerCase(Locale.ROOT))
                .toList();
    }
}
