package io.shardjdbc.it.frameworks;

import io.shardjdbc.testkit.Fixture;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.Index;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.Lob;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import jakarta.persistence.Table;
import jakarta.persistence.UniqueConstraint;
import jakarta.persistence.Version;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;

/** The shop as an application would map it, knowing nothing of shards. */
final class Entities {
    private Entities() {}

    static Configuration configuration(Fixture db, String schemaAction) {
        return new Configuration()
                .addAnnotatedClasses(Country.class, Customer.class, Purchase.class, Line.class)
                .addProperties(Samples.properties("hibernate.properties", db))
                .setProperty("hibernate.hbm2ddl.auto", schemaAction)
                .setProperty("hibernate.hbm2ddl.halt_on_error", true);
    }

    static SessionFactory open(Fixture db, String schemaAction) {
        return configuration(db, schemaAction).buildSessionFactory();
    }

    @Entity(name = "Country")
    @Table(name = "countries")
    static class Country {
        @Id
        @Column(length = 2)
        String code;
    }

    @Entity(name = "Customer")
    @Table(name = "customers", uniqueConstraints = @UniqueConstraint(name = "uq_email", columnNames = "email"))
    static class Customer {
        @Id
        @GeneratedValue(strategy = GenerationType.IDENTITY)
        Long id;

        String email;

        @ManyToOne(fetch = FetchType.LAZY)
        Country country;

        @Lob
        @Column(length = 100_000)
        String biography;

        @Lob
        @Column(length = 100_000)
        byte[] portrait;

        @OneToMany(mappedBy = "customer", cascade = CascadeType.ALL)
        List<Purchase> purchases = new ArrayList<>();

        String email() {
            return email;
        }
    }

    @Entity(name = "Purchase")
    @Table(name = "orders", indexes = @Index(name = "ix_placed", columnList = "placed"))
    static class Purchase {
        @Id
        @GeneratedValue(strategy = GenerationType.SEQUENCE)
        Long id;

        @ManyToOne(fetch = FetchType.LAZY, optional = false)
        Customer customer;

        @Column(precision = 10, scale = 2)
        BigDecimal total;

        Instant placed;

        @Version
        int version;

        @OneToMany(mappedBy = "purchase", cascade = CascadeType.ALL)
        List<Line> lines = new ArrayList<>();
    }

    @Entity(name = "Line")
    @Table(name = "order_lines")
    static class Line {
        @Id
        @GeneratedValue(strategy = GenerationType.IDENTITY)
        Long id;

        @ManyToOne(fetch = FetchType.LAZY, optional = false)
        @JoinColumn(name = "order_id")
        Purchase purchase;

        int quantity;
    }
}
