package io.shardjdbc.it.frameworks;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.io.StringReader;
import java.util.List;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.ibatis.annotations.Insert;
import org.apache.ibatis.annotations.Many;
import org.apache.ibatis.annotations.Options;
import org.apache.ibatis.annotations.Result;
import org.apache.ibatis.annotations.Results;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.annotations.SelectKey;
import org.apache.ibatis.cursor.Cursor;
import org.apache.ibatis.session.ExecutorType;
import org.apache.ibatis.session.SqlSession;
import org.apache.ibatis.session.SqlSessionFactory;
import org.apache.ibatis.session.SqlSessionFactoryBuilder;

class MyBatisTest {
    static class Customer {
        Long id;
        String name;
        List<Order> orders;
    }

    static class Order {
        Long id;
        int total;
    }

    interface Customers {
        String INSERT = "INSERT INTO customers (name) VALUES (#{name})";

        @Insert(INSERT)
        @Options(useGeneratedKeys = true, keyProperty = "id", keyColumn = "id")
        void insert(Customer customer);

        @Insert(
                "<script>INSERT INTO customers (name) VALUES <foreach collection='list' item='c' separator=','>(#{c.name})</foreach></script>")
        @Options(useGeneratedKeys = true, keyProperty = "id")
        int insertAll(List<Customer> customers);

        @Insert(INSERT)
        @SelectKey(statement = "SELECT LAST_INSERT_ID()", keyProperty = "id", before = false, resultType = Long.class)
        void insertThenLastInsertId(Customer customer);

        @Insert(INSERT)
        @SelectKey(
                statement = "SELECT currval('customers_id_seq')",
                keyProperty = "id",
                before = false,
                resultType = Long.class)
        void insertThenCurrval(Customer customer);

        @Select("SELECT id, total FROM orders WHERE customer_id = #{id} ORDER BY total")
        @Results(
                id = "order",
                value = {
                    @Result(id = true, property = "id", column = "id"),
                    @Result(property = "total", column = "total")
                })
        List<Order> ordersOf(long id);

        @Select(
                "SELECT c.id, c.name, o.id AS o_id, o.total AS o_total FROM customers c LEFT JOIN orders o ON o.customer_id = c.id ORDER BY c.name, o.total")
        @Result(id = true, property = "id", column = "id")
        @Result(property = "orders", many = @Many(resultMap = "order", columnPrefix = "o_"))
        List<Customer> joined();

        @Select("SELECT id, name FROM customers ORDER BY id")
        @Options(fetchSize = 1)
        @Result(id = true, property = "id", column = "id")
        @Result(property = "orders", column = "id", many = @Many(select = "ordersOf"))
        Cursor<Customer> streamed();
    }

    private static SqlSession open(Fixture db, ExecutorType executor) {
        SqlSessionFactory factory =
                new SqlSessionFactoryBuilder().build(new StringReader(Samples.text("mybatis-config.xml", db)));
        factory.getConfiguration().addMapper(Customers.class);
        return factory.openSession(executor);
    }

    private static List<Customer> named(String... names) {
        return Stream.of(names)
                .map(name -> {
                    Customer customer = new Customer();
                    customer.name = name;
                    return customer;
                })
                .toList();
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void eachObjectGetsItsOwnGeneratedKey(Engine engine) throws Exception {
        List<Customer> all = named("a", "b", "c", "d", "e", "f", "g");
        try (Fixture db = Shop.withTables(engine)) {
            try (SqlSession session = open(db, ExecutorType.SIMPLE)) {
                Customers customers = session.getMapper(Customers.class);
                assertThat(customers.insertAll(all.subList(0, 3))).isEqualTo(3);
                if (engine.isMySqlFamily()) {
                    customers.insertThenLastInsertId(all.get(3));
                } else {
                    customers.insertThenCurrval(all.get(3));
                }
                session.commit();
            }
            try (SqlSession session = open(db, ExecutorType.BATCH)) {
                all.subList(4, 7).forEach(session.getMapper(Customers.class)::insert);
                session.commit();
            }
            assertThat(all.stream().map(customer -> customer.id + "|" + customer.name))
                    .containsExactlyElementsOf(Sql.rows(db.sharded(), "SELECT id, name FROM customers ORDER BY id"));
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void nestedResultsAndACursorWithNestedSelects(Engine engine) throws Exception {
        try (Fixture db = Shop.withRows(engine);
                SqlSession session = open(db, ExecutorType.SIMPLE)) {
            Customers customers = session.getMapper(Customers.class);
            assertThat(customers.joined())
                    .extracting(customer -> customer.orders.size())
                    .containsExactly(1, 2, 3, 4);
            try (Cursor<Customer> cursor = customers.streamed()) {
                assertThat(StreamSupport.stream(cursor.spliterator(), false)
                                .map(c -> c.name + ":" + c.orders.get(c.orders.size() - 1).total)
                                .toList())
                        .containsExactly("c1:10", "c2:20", "c3:30", "c4:40");
            }
        }
    }
}
