package io.shardjdbc.it.frameworks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.it.frameworks.Entities.Country;
import io.shardjdbc.it.frameworks.Entities.Customer;
import io.shardjdbc.it.frameworks.Entities.Line;
import io.shardjdbc.it.frameworks.Entities.Purchase;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.Sql;
import jakarta.persistence.LockModeType;
import jakarta.persistence.OptimisticLockException;
import jakarta.persistence.Timeout;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.hibernate.ScrollMode;
import org.hibernate.ScrollableResults;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.exception.ConstraintViolationException;
import org.hibernate.exception.LockAcquisitionException;
import org.hibernate.exception.LockTimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Customer n has n purchases, which total n1, n2 and so on; each has two lines. Tests roll back what they change. */
@ParameterizedClass(allowZeroInvocations = true)
@MethodSource("engines")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class HibernateTest {
    private static final Instant PLACED = Instant.parse("2024-01-31T23:30:00.123456Z");

    @Parameter
    Engine engine;

    private Fixture db;
    private SessionFactory factory;

    static Stream<Engine> engines() {
        return Engine.tested(Engine.MARIADB, Engine.MYSQL, Engine.POSTGRESQL);
    }

    @BeforeParameterizedClassInvocation
    void fillShop() throws Exception {
        db = Shop.empty(engine);
        factory = Entities.open(db, "create-only");
        factory.inTransaction(session -> {
            Country country = new Country();
            country.code = "nz";
            session.persist(country);
            for (int n = 1; n <= 4; n++) {
                Customer customer = customer(n + "@x");
                customer.country = country;
                for (int i = 1; i <= n; i++) {
                    addPurchase(customer, 10 * n + i);
                }
                session.persist(customer);
            }
        });
    }

    @AfterParameterizedClassInvocation
    void close() throws Exception {
        try (Fixture closing = db) {
            if (factory != null) {
                factory.close();
            }
        }
    }

    private static Customer customer(String email) {
        Customer customer = new Customer();
        customer.email = email;
        customer.biography = "Zoë ".repeat(1000) + email;
        customer.portrait = new byte[] {0, -1, (byte) email.charAt(0)};
        return customer;
    }

    private static void addPurchase(Customer customer, int total) {
        Purchase purchase = new Purchase();
        purchase.customer = customer;
        purchase.total = BigDecimal.valueOf(total);
        purchase.placed = PLACED;
        customer.purchases.add(purchase);
        for (int quantity = 1; quantity <= 2; quantity++) {
            Line line = new Line();
            line.purchase = purchase;
            line.quantity = quantity;
            purchase.lines.add(line);
        }
    }

    private void rolledBack(Consumer<Session> work) {
        try (Session session = factory.openSession()) {
            session.beginTransaction();
            try {
                work.accept(session);
            } finally {
                session.getTransaction().rollback();
            }
        }
    }

    private static List<Long> numbers(Session session, String hql) {
        return session.createQuery(hql, Number.class).list().stream()
                .map(Number::longValue)
                .toList();
    }

    @Test
    void identityAndSequenceIdsRiseAsOnOneDatabase() {
        rolledBack(session -> {
            assertThat(numbers(session, "select id from Customer order by email"))
                    .containsExactly(1L, 2L, 3L, 4L);
            assertThat(numbers(session, "select id from Purchase order by total"))
                    .hasSize(10)
                    .isSorted()
                    .doesNotHaveDuplicates();
        });
    }

    @Test
    void findsByAnIdThatIsNotTheShardKeyAndLoadsLazily() {
        rolledBack(session -> {
            Purchase purchase = session.find(Purchase.class, 3L);
            assertThat(purchase.total).isEqualTo("22.00");
            assertThat(purchase.placed).isEqualTo(PLACED);
            assertThat(purchase.customer.email()).isEqualTo("2@x");
            assertThat(purchase.lines).extracting(line -> line.quantity).containsExactlyInAnyOrder(1, 2);
            assertThat(session.findMultiple(Purchase.class, List.of(10L, 1L)))
                    .extracting(each -> each.total.intValue())
                    .containsExactly(44, 11);
        });
    }

    @Test
    void fetchJoinsCrossShards() {
        rolledBack(session -> {
            List<Purchase> purchases = session.createQuery(
                            "from Purchase p join fetch p.lines join fetch p.customer c left join fetch c.country where p.total > 30 order by p.total",
                            Purchase.class)
                    .list();
            session.clear();
            assertThat(purchases).hasSize(7).allMatch(purchase -> purchase.lines.size() == 2);
            assertThat(purchases.get(0).customer.country.code).isEqualTo("nz");
        });
    }

    @Test
    void pagesGroupsAndSubqueries() {
        rolledBack(session -> {
            assertThat(session.createQuery("from Purchase order by total desc", Purchase.class)
                            .setFirstResult(3)
                            .setMaxResults(3)
                            .list())
                    .extracting(purchase -> purchase.total.intValue())
                    .containsExactly(41, 33, 32);
            assertThat(numbers(session, "select customer.id from Purchase group by 1 having count(*) > 2 order by 1"))
                    .containsExactly(3L, 4L);
            assertThat(numbers(
                            session, "select count(*) from Purchase where total > (select avg(total) from Purchase)"))
                    .containsExactly(5L);
            assertThat(
                            numbers(
                                    session,
                                    "select c.id from Customer c where exists (from Line l where l.purchase.customer = c and l.purchase.total = 22)"))
                    .containsExactly(2L);
        });
    }

    @Test
    void bulkChangesAndCascades() {
        rolledBack(session -> {
            assertThat(session.createMutationQuery("update versioned Purchase set total = total + 1 where total > 30")
                            .executeUpdate())
                    .isEqualTo(7);
            assertThat(session.createMutationQuery(
                                    "delete from Line l where l.purchase.id in (select p.id from Purchase p where p.customer.email = '2@x')")
                            .executeUpdate())
                    .isEqualTo(4);
            session.remove(session.find(Customer.class, 3L));
            assertThat(numbers(session, "select count(*) from Line")).containsExactly(10L);
        });
    }

    @Test
    void batchedUpdatesCountVersionsAndAStaleOneFails() {
        rolledBack(session -> {
            session.createQuery("from Purchase", Purchase.class)
                    .list()
                    .forEach(purchase -> purchase.total = BigDecimal.ONE);
            assertThat(numbers(session, "select sum(version) from Purchase")).containsExactly(10L);
            session.find(Purchase.class, 2L).total = BigDecimal.TEN;
            session.doWork(connection -> Sql.execute(connection, "UPDATE orders SET version = 9 WHERE id = 2"));
            assertThatThrownBy(session::flush).isInstanceOf(OptimisticLockException.class);
        });
    }

    @Test
    void aPessimisticLockKeepsOthersOut() {
        rolledBack(holder -> {
            holder.find(Purchase.class, 4L, LockModeType.PESSIMISTIC_WRITE);
            rolledBack(other -> {
                assertThat(other.find(Purchase.class, 1L, LockModeType.PESSIMISTIC_WRITE, Timeout.ms(0)))
                        .isNotNull();
                assertThatThrownBy(() -> other.find(Purchase.class, 4L, LockModeType.PESSIMISTIC_WRITE, Timeout.ms(0)))
                        .isInstanceOf(engine.isMySql() ? LockAcquisitionException.class : LockTimeoutException.class);
            });
        });
    }

    @Test
    void scrollsBackwards() {
        rolledBack(session -> {
            List<Integer> totals = new ArrayList<>();
            try (ScrollableResults<Purchase> rows = session.createQuery(
                            "from Purchase where total < 32 order by total", Purchase.class)
                    .scroll(ScrollMode.SCROLL_INSENSITIVE)) {
                for (boolean found = rows.last(); found; found = rows.previous()) {
                    totals.add(rows.get().total.intValue());
                }
            }
            assertThat(totals).containsExactly(31, 22, 21, 11);
        });
    }

    @Test
    void lobsComeBackFromEveryNode() {
        rolledBack(session -> assertThat(session.createQuery("from Customer order by email", Customer.class)
                        .list())
                .hasSize(4)
                .allSatisfy(read -> {
                    assertThat(read.biography).isEqualTo(customer(read.email).biography);
                    assertThat(read.portrait).isEqualTo(customer(read.email).portrait);
                }));
    }

    @Test
    void aViolationNamesTheApplicationsConstraint() {
        rolledBack(session -> assertThatThrownBy(() -> session.persist(customer("2@x")))
                .isInstanceOfSatisfying(
                        ConstraintViolationException.class,
                        e -> assertThat(e.getConstraintName())
                                .isEqualTo(engine.isMySql() ? "customers.uq_email" : "uq_email")));
        rolledBack(session -> assertThatThrownBy(() -> session.createMutationQuery("delete from Purchase where id = 1")
                        .executeUpdate())
                .isInstanceOf(ConstraintViolationException.class));
    }
}
