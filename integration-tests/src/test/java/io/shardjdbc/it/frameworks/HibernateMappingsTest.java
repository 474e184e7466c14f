package io.shardjdbc.it.frameworks;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Server;
import jakarta.persistence.CollectionTable;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.JoinTable;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OrderColumn;
import jakarta.persistence.Table;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.hibernate.KeyType;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.annotations.NaturalId;
import org.hibernate.cfg.Configuration;

/** Mappings for which Hibernate writes SQL that nobody would by hand. One program runs on both databases. */
class HibernateMappingsTest {
    private static final String TABLES = """
            tables:
              people: {key: id, rule: {type: mod, count: 4}}
              authors: {key: id, rule: {type: mod, count: 4}}
              nicknames: {key: person_id, rule: {type: mod, count: 4}}
              books: {key: id, rule: {type: murmur, count: 2}}
              authorship: {key: author_id, rule: {type: mod, count: 2}}
            """;

    private static final List<String> QUERIES = List.of(
            "select p.name, type(p), p.mentor.name from Person p order by p.name",
            "select p.name, size(p.nicknames) from Person p where 'n1' member of p.nicknames or p.mentor is null order by 1",
            "select a.name, count(b), max(b.published) from Author a left join a.books b group by a.name order by 2 desc, 1",
            "select b.title, b.launch, year(b.published) from Book b where b.inPrint order by b.title limit 3 offset 1",
            "select a.name, rank() over (order by a.fee desc) from Author a order by 1",
            "select u.n from (select name as n from Person where id < 3 union select title as n from Book) u order by 1",
            "select treat(p as Author).fee from Person p order by p.id",
            "select listagg(name, ',') within group (order by name) from Person",
            "with top as (select a.name as name from Author a order by a.fee desc limit 2) select t.name from top t order by 1");

    private static final List<String> CHANGES = List.of(
            "update Author set fee = fee + 1, name = upper(name) where fee > 20",
            "insert into Person (id, name) select id + 1000, name || '2' from Author",
            "insert into Book (id, title, inPrint) values (cast($uuid as java.util.UUID), 'again', true) on conflict (id) do update set title = excluded.title",
            "update Person set mentor = null",
            "delete from Author where fee < 40",
            "delete from Person where name like 'p%'");

    @Entity(name = "Person")
    @Table(name = "people")
    @Inheritance(strategy = InheritanceType.JOINED)
    static class Person {
        @Id
        @GeneratedValue(strategy = GenerationType.TABLE)
        Long id;

        @NaturalId(mutable = true)
        String name;

        @ManyToOne
        Person mentor;

        @ElementCollection
        @CollectionTable(name = "nicknames", joinColumns = @JoinColumn(name = "person_id"))
        @OrderColumn
        List<String> nicknames = new ArrayList<>();
    }

    @Entity(name = "Author")
    @Table(name = "authors")
    static class Author extends Person {
        int fee;

        @ManyToMany
        @JoinTable(name = "authorship", joinColumns = @JoinColumn(name = "author_id"))
        Set<Book> books = new HashSet<>();
    }

    @Entity(name = "Book")
    @Table(name = "books")
    static class Book {
        @Id
        UUID id;

        @Column(unique = true)
        String title;

        @Enumerated(EnumType.STRING)
        DayOfWeek launch;

        LocalDate published;
        boolean inPrint;
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void inheritanceCollectionsAndBulkChangesGiveThePlainAnswers(Engine engine) throws Exception {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            // On MySQL, Hibernate keeps a UUID as its sixteen bytes.
            String uuid =
                    engine.isMySql() ? "X'00000000000000000000000000000001'" : "'00000000-0000-0000-0000-000000000001'";
            List<String> expected = run(db.plainUrl(), uuid);
            assertThat(run(db.url(), uuid)).containsExactlyElementsOf(expected);
            db.assertSameTables("people", "authors", "nicknames", "books", "authorship");
        }
    }

    private static List<String> run(String url, String uuid) {
        List<String> answers = new ArrayList<>();
        try (SessionFactory factory = new Configuration()
                .addAnnotatedClasses(Person.class, Author.class, Book.class)
                .setJdbcUrl(url)
                .setCredentials(Server.USER, Server.PASSWORD)
                .setProperty("hibernate.hbm2ddl.auto", "create-only")
                .setProperty("hibernate.hbm2ddl.halt_on_error", true)
                .buildSessionFactory()) {
            factory.inTransaction(HibernateMappingsTest::fill);
            factory.inTransaction(session -> {
                session.find(Person.class, "p1", KeyType.NATURAL).nicknames.remove(0);
                QUERIES.forEach(hql -> answers.add(hql
                        + Arrays.deepToString(
                                session.createQuery(hql, Object[].class).list().toArray())));
            });
            factory.inStatelessTransaction(session -> List.of(book(2), book(9)).forEach(session::upsert));
            for (String hql : CHANGES) {
                factory.inTransaction(session -> answers.add(hql + ": "
                        + session.createMutationQuery(hql.replace("$uuid", uuid))
                                .executeUpdate()));
            }
        }
        return answers;
    }

    private static void fill(Session session) {
        Person mentor = null;
        List<Book> books = new ArrayList<>();
        for (int i = 1; i <= 6; i++) {
            books.add(book(i));
            session.persist(books.get(i - 1));
            Person person = i % 3 == 1 ? new Person() : new Author();
            person.name = (person instanceof Author ? "a" : "p") + i;
            person.mentor = mentor;
            person.nicknames.addAll(List.of("n" + i, "n" + i / 2));
            if (person instanceof Author author) {
                author.fee = 10 * i;
                author.books.addAll(books.subList(i / 2, i));
            }
            session.persist(person);
            mentor = person;
        }
    }

    private static Book book(int number) {
        Book book = new Book();
        book.id = new UUID(0, number);
        book.title = "b" + number;
        book.published = LocalDate.of(2020 + number, 1, 1);
        book.launch = book.published.getDayOfWeek();
        book.inPrint = number != 3;
        return book;
    }
}
