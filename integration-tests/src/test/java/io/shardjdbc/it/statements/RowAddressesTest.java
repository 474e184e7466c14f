package io.shardjdbc.it.statements;

import static io.shardjdbc.testkit.Engine.H2;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import java.sql.SQLException;

/** Statements that use a physical address to say "the same row". Rows of different shards share theirs. */
class RowAddressesTest {
    private static Fixture create(Engine engine) throws SQLException {
        Fixture db = Fixture.create(engine, 2, """
                tables:
                  customers: {key: id, rule: {type: mod, count: 4}}
                  orders: {key: customer_id, rule: {type: mod, count: 4}}
                  log: {key: n, rule: {type: mod, count: 2}}
                """);
        db.both(
                "CREATE TABLE customers (id INT PRIMARY KEY, name VARCHAR(9))",
                "CREATE TABLE orders (id INT PRIMARY KEY, customer_id INT NOT NULL, total INT)",
                "CREATE TABLE log (n INT)",
                "INSERT INTO customers VALUES (1, 'a'), (2, 'b'), (3, 'a'), (4, 'c')",
                "INSERT INTO orders VALUES (1, 1, 10), (2, 2, 20), (3, 3, 30), (4, 4, 40), (5, 1, 50), (6, 2, 60)");
        return db;
    }

    @OnEngines(POSTGRESQL)
    void bulkChangesByCtidReachJustTheirRows(Engine engine) throws SQLException {
        try (Fixture db = create(engine)) {
            String joined = " orders o1_0 join customers c1_0 on c1_0.id=o1_0.customer_id"
                    + " where c1_0.name=? and dml_target_.ctid=o1_0.ctid";
            db.assertSame("update orders dml_target_ set total=(o1_0.total+?) from" + joined, 1, "a");
            db.assertSame("update orders dml_target_ set customer_id=3 from" + joined, "c");
            db.assertSameTables("orders");
            db.assertSame("delete from orders dml_target_ using" + joined, "b");
            db.assertSame("DELETE FROM orders WHERE ctid IN (SELECT ctid FROM orders ORDER BY total LIMIT 1)");
            db.assertSame("UPDATE orders SET total = 0 WHERE ctid = ANY (ARRAY(SELECT o.ctid FROM orders o"
                    + " WHERE total > 0 ORDER BY id LIMIT 2 FOR UPDATE SKIP LOCKED))");
            db.assertSameTables("orders");

            db.assertRefused("DELETE FROM log WHERE ctid IN (SELECT ctid FROM log LIMIT 1)");
            db.assertRefused("DELETE FROM orders o USING customers c WHERE o.ctid = c.ctid");
            db.assertRefused("DELETE FROM orders a USING orders b WHERE a.total = b.total AND a.ctid < b.ctid");
        }
    }

    @OnEngines(H2)
    void bulkChangesByRowIdReachJustTheirRows(Engine engine) throws SQLException {
        try (Fixture db = create(engine)) {
            db.assertSame("delete from orders dml_target_ where exists(select 1 from orders o1_0 join customers c1_0 on"
                    + " c1_0.id=o1_0.customer_id where c1_0.name='a' and dml_target_._rowid_=o1_0._rowid_)");
            db.assertSameTables("orders");
        }
    }
}
