package io.shardjdbc.it.frameworks;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.jooq.impl.DSL.excluded;
import static org.jooq.impl.DSL.field;
import static org.jooq.impl.DSL.name;
import static org.jooq.impl.DSL.sum;
import static org.jooq.impl.DSL.table;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import java.util.List;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.Record;
import org.jooq.SQLDialect;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.Test;

class JooqTest {
    @Test
    void returningOnH2IsAQueryOverTheWrite() throws Exception {
        try (Fixture db = Shop.empty(Engine.H2)) {
            db.both(
                    "CREATE TABLE customers (id INT AUTO_INCREMENT PRIMARY KEY, name VARCHAR(9) DEFAULT 'none', age INT)");
            db.assertSame(
                    "select ID, NAME from final table (insert into customers (age) values (?), (?)) customers", 1, 2);
            db.assertSame("select c.age from final table (update public.customers set age = age + 1) c");
            db.assertSame("select age from final table (update customers set age = 0 where age > 9)");
            db.assertRefused("select count(*) from final table (update customers set age = 0)");
            db.assertSameTables("customers");
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void findsTheDialectAndRunsQualifiedNames(Engine engine) throws Exception {
        try (Fixture db = Shop.withRows(engine)) {
            DSLContext sql = DSL.using(db.sharded());
            assertThat(sql.family())
                    .isEqualTo(engine.isMySqlFamily() ? SQLDialect.valueOf(engine.name()) : SQLDialect.POSTGRES);

            // As generated classes have them: "schema"."table"."column".
            String schema = engine.isMySqlFamily() ? db.sharded().getCatalog() : "public";
            Table<Record> orders = table(name(schema, "orders"));
            Table<Record> customers = table(name(schema, "customers"));
            Field<Long> id = field(name(schema, "orders", "id"), Long.class);
            Field<Long> customer = field(name(schema, "orders", "customer_id"), Long.class);
            Field<Integer> total = field(name(schema, "orders", "total"), Integer.class);
            Field<String> customerName = field(name(schema, "customers", "name"), String.class);

            // MySQL has no RETURNING, and jOOQ reads generated keys only for a table whose identity it knows.
            assertThat(sql.insertInto(orders, customer, total)
                            .values(2L, 5)
                            .values(1L, 6)
                            .returningResult(id)
                            .fetch(id))
                    .isEqualTo(engine.isMySql() ? List.of() : List.of(11L, 12L));
            assertThat(sql.update(orders)
                            .set(total, total.plus(100))
                            .where(id.eq(11L))
                            .execute())
                    .isEqualTo(1);
            sql.insertInto(orders, id, customer, total)
                    .values(12L, 1L, 1000)
                    .onConflict(id)
                    .doUpdate()
                    .set(total, total.plus(excluded(total)))
                    .execute();
            assertThat(sql.select(total)
                            .from(orders)
                            .orderBy(total.desc())
                            .limit(2)
                            .offset(0)
                            .fetch(total))
                    .containsExactly(1006, 105);
            assertThat(sql.select(customerName)
                            .from(customers)
                            .join(orders)
                            .on(customer.eq(field(name(schema, "customers", "id"), Long.class)))
                            .groupBy(customerName)
                            .orderBy(sum(total).desc())
                            .limit(2)
                            .offset(1)
                            .fetch(customerName))
                    .containsExactly("c2", "c4");
            assertThat(sql.deleteFrom(orders).where(total.gt(100)).execute()).isEqualTo(2);
            assertThat(sql.meta()
                            .filterSchemas(each -> each.getName().equals(schema))
                            .getTables())
                    .extracting(Table::getName)
                    .contains("customers", "orders")
                    .noneMatch(table -> table.matches("shard_.*|.*_\\d"));
        }
    }
}
