package io.shardjdbc.it.schema;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MARIADB_CONNECTOR_J;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** The statements that mysqldump and pg_dump write, in their order. */
class DumpScriptTest {
    private static final String TABLES = """
            tables:
              users: {key: id, rule: {type: mod, count: 4}}
              orders: {key: user_id, rule: {type: mod, count: 4}}
            """;

    @OnEngines({MARIADB, MARIADB_CONNECTOR_J, MYSQL})
    void aMySqlDumpLoadsTwice(Engine engine) throws SQLException {
        String[] script = {
            "/*!40014 SET @OLD_FOREIGN_KEY_CHECKS=@@FOREIGN_KEY_CHECKS, FOREIGN_KEY_CHECKS=0 */;",
            "DROP TABLE IF EXISTS `orders`;",
            """
            CREATE TABLE `orders` (
              `id` int(11) NOT NULL AUTO_INCREMENT COMMENT 'one, (two',
              `user_id` int(11) NOT NULL,
              PRIMARY KEY (`id`),
              KEY `user_id` (`user_id`),
              CONSTRAINT `orders_ibfk_1` FOREIGN KEY (`user_id`) REFERENCES `users` (`id`)
            ) ENGINE=InnoDB AUTO_INCREMENT=40 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;""",
            "LOCK TABLES `orders` WRITE;",
            "/*!40000 ALTER TABLE `orders` DISABLE KEYS */;",
            "INSERT INTO `orders` VALUES (1,1),(2,2);",
            "/*!40000 ALTER TABLE `orders` ENABLE KEYS */;",
            "UNLOCK TABLES;",
            "DROP TABLE IF EXISTS `users`;",
            "CREATE TABLE `users` (`id` int(11) NOT NULL, PRIMARY KEY (`id`)) ENGINE=InnoDB;",
            "INSERT INTO `users` VALUES (1),(2);",
            "/*!40014 SET FOREIGN_KEY_CHECKS=@OLD_FOREIGN_KEY_CHECKS */;"
        };
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both(script);
            db.both(script);
            db.both("INSERT INTO orders (user_id) VALUES (1)");
            db.assertSameTables("users", "orders");
            db.assertSameError("INSERT INTO orders (user_id) VALUES (3)");
            assertThat(Sql.rows(db.sharded(), "ANALYZE TABLE users, orders"))
                    .isEqualTo(Sql.rows(db.plain(), "ANALYZE TABLE users, orders").stream()
                            .map(row -> db.database(0).name() + row.substring(row.indexOf('.')))
                            .toList());
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void lockTablesKeepsOtherSessionsOutUntilItsSessionCloses(Engine engine) throws Exception {
        ExecutorService threads = Executors.newSingleThreadExecutor();
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            Sql.execute(db.sharded(), "CREATE TABLE users (id INT)", "SELECT COUNT(*) FROM users");
            Connection reader = db.sharded();
            Future<Long> count;
            try (Connection locker = db.connect()) {
                Sql.execute(locker, "LOCK TABLES users WRITE", "SELECT COUNT(*) FROM users");
                count = threads.submit(() -> Sql.number(reader, "SELECT COUNT(*) FROM users"));
                for (int id = 0; id < 20; id++) {
                    Sql.update(locker, "INSERT INTO users VALUES (?)", id);
                }
            }
            assertThat(count.get()).isEqualTo(20);
        } finally {
            threads.shutdownNow();
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void lockTablesTakesUnlistedTablesTooAndUnlockCommitsOnlyAfterIt(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES);
                Connection other = db.connect()) {
            db.both(
                    "CREATE TABLE users (id INT)",
                    "CREATE TABLE note (id INT)",
                    "CREATE VIEW ids AS SELECT id FROM users");
            db.both("BEGIN", "INSERT INTO users VALUES (1)", "UNLOCK TABLES", "ROLLBACK");
            db.both(
                    "LOCK TABLES note WRITE",
                    "INSERT INTO note VALUES (1)",
                    "LOCK TABLES users WRITE, note READ, ids READ");
            db.both("INSERT INTO users VALUES (2), (3)", "SELECT * FROM note");
            Sql.execute(other, "SET lock_wait_timeout = 1");
            assertThatThrownBy(() -> Sql.execute(other, "INSERT INTO note VALUES (2)"))
                    .hasMessageContaining("Lock wait timeout");
            db.both("UNLOCK TABLES", "BEGIN", "DELETE FROM users", "UNLOCK TABLES", "ROLLBACK");
            assertThat(Sql.update(other, "INSERT INTO note VALUES (2)")).isOne();
            assertThat(Sql.column(other, "SELECT id FROM users ORDER BY id")).containsExactly("2", "3");
        }
    }

    @Test
    void aPostgresDumpLoads() throws SQLException {
        try (Fixture db = Fixture.create(Engine.POSTGRESQL, 2, TABLES)) {
            db.both(
                    "SELECT pg_catalog.set_config('search_path', '', false);",
                    "CREATE TYPE public.mood AS ENUM ('calm', 'cross');",
                    "ALTER TYPE public.mood OWNER TO app;",
                    """
                    CREATE FUNCTION public.stamp() RETURNS trigger LANGUAGE plpgsql
                        AS $$ BEGIN NEW.edits := NEW.edits + 1; RETURN NEW; END $$;""",
                    "CREATE TABLE public.orders (id bigint NOT NULL, user_id integer NOT NULL);",
                    """
                    ALTER TABLE public.orders ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
                        SEQUENCE NAME public.orders_id_seq START WITH 7 INCREMENT BY 2 NO MINVALUE NO MAXVALUE CACHE 1);""",
                    "CREATE TABLE public.users (id integer NOT NULL, mood public.mood, edits integer DEFAULT 0);",
                    "ALTER TABLE public.users OWNER TO app;",
                    "COMMENT ON TABLE public.users IS 'People';",
                    "COMMENT ON COLUMN public.users.mood IS 'Today''s';",
                    "CREATE SEQUENCE public.users_id_seq AS integer START WITH 1 INCREMENT BY 1 NO MINVALUE NO MAXVALUE CACHE 1;",
                    "ALTER TABLE public.users_id_seq OWNER TO app;",
                    "ALTER SEQUENCE public.users_id_seq OWNED BY public.users.id;",
                    "ALTER TABLE ONLY public.users ALTER COLUMN id SET DEFAULT nextval('public.users_id_seq'::regclass);",
                    "INSERT INTO public.users VALUES (1, 'calm', 0), (2, 'cross', 0);",
                    "SELECT pg_catalog.setval('public.users_id_seq', 2, true);",
                    "ALTER TABLE ONLY public.users ADD CONSTRAINT users_pkey PRIMARY KEY (id);",
                    "ALTER TABLE ONLY public.orders ADD CONSTRAINT orders_pkey PRIMARY KEY (id);",
                    "CREATE INDEX by_mood ON public.users USING btree (mood);",
                    "CREATE TRIGGER stamp BEFORE UPDATE ON public.users FOR EACH ROW EXECUTE FUNCTION public.stamp();",
                    "ALTER TABLE ONLY public.orders ADD CONSTRAINT orders_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id);",
                    "GRANT SELECT ON TABLE public.users TO PUBLIC;",
                    "RESET search_path",
                    "INSERT INTO users (mood) VALUES ('calm')",
                    "INSERT INTO orders (user_id) VALUES (3), (2)",
                    "UPDATE users SET mood = 'cross'",
                    "CREATE INDEX CONCURRENTLY ON users (edits)",
                    "ALTER INDEX by_mood RENAME TO moody",
                    "DROP INDEX moody, users_edits_idx",
                    "VACUUM ANALYZE users",
                    "ANALYZE");
            db.assertSameTables("users", "orders");
            db.assertSameError("INSERT INTO orders VALUES (1, 1)");
            assertThat(Physical.indexes(db.node(1), "users_1")).containsExactly("users_1_pkey");
            assertThat(Sql.column(db.node(1), "SELECT obj_description('users_3'::regclass)"))
                    .containsExactly("People");

            db.both(
                    "DROP TABLE orders, users",
                    "DROP TYPE mood",
                    "CREATE SEQUENCE users_id_seq",
                    "CREATE TYPE mood AS ENUM ('x')");
        }
    }
}
