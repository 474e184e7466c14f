package io.shardjdbc;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

class LayeringTest {
    private static final String ROOT = "io.shardjdbc";

    /** Each may use only those before it. A name with two dots includes the packages below it. */
    private static final List<String> LAYERS = Stream.of(
                    ".internal.error..",
                    ".spi..",
                    ".internal.config..",
                    ".config",
                    ".retry",
                    ".internal.dialect..",
                    ".internal.sql..",
                    ".internal.access..",
                    ".internal.rows..",
                    ".internal.monitor..",
                    ".internal.node..",
                    ".internal.deadlock..",
                    ".internal.catalog..",
                    ".internal.policy..",
                    ".internal.plan..",
                    ".internal.commit..",
                    ".internal.session..",
                    ".internal.retry..",
                    ".internal.ids..",
                    ".internal.failover..",
                    ".internal.schema..",
                    ".internal.metadata..",
                    ".internal.cache..",
                    ".internal.compile..",
                    ".internal.execute",
                    ".internal.locate..",
                    ".internal.execute.redis..",
                    ".internal.execute.read..",
                    ".internal.execute.write..",
                    ".internal.route..",
                    ".internal.dispatch..",
                    ".internal.jdbc..",
                    "",
                    ".internal.integration..",
                    ".integration..")
            .map(layer -> ROOT + layer)
            .toList();

    private static final JavaClasses DRIVER = new ClassFileImporter().importPath(Path.of("target/classes"));

    @Test
    void everyClassBelongsToALayer() {
        classes().should().resideInAnyPackage(LAYERS.toArray(String[]::new)).check(DRIVER);
    }

    @Test
    void aPackageUsesOnlyThoseBeforeIt() {
        for (int first = 1; first < LAYERS.size(); first++) {
            noClasses()
                    .that()
                    .resideInAPackage(LAYERS.get(first - 1))
                    .should()
                    .dependOnClassesThat(resideInAnyPackage(
                            LAYERS.subList(first, LAYERS.size()).toArray(String[]::new)))
                    .allowEmptyShould(true)
                    .check(DRIVER);
        }
    }

    @Test
    void planningTouchesNoConnection() {
        noClasses()
                .that()
                .resideInAnyPackage(ROOT + ".internal.sql..", ROOT + ".internal.plan..")
                .should()
                .dependOnClassesThat()
                .areAssignableTo(Connection.class)
                .check(DRIVER);
    }

    @Test
    void onlyIntegrationsUseLibrariesThatAnApplicationMayLack() {
        noClasses()
                .that()
                .resideOutsideOfPackage(ROOT + "..integration..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "org.springframework..",
                        "org.flywaydb..",
                        "liquibase..",
                        "io.micrometer..",
                        "com.alibaba..",
                        "net.bytebuddy..")
                .check(DRIVER);
    }

    @Test
    void needsNoClassThatPackagingLeavesOut() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .haveNameMatching(String.join(
                        "|",
                        "net[.]sf[.]jsqlparser[.]util[.].*",
                        "com[.]zaxxer[.]hikari[.](hibernate|metrics[.]prometheus)[.].*",
                        "com[.]zaxxer[.].*(HikariDataSource|HikariJNDIFactory|JavassistProxyFactory)",
                        "com[.]github[.]benmanes[.].*Interner",
                        "org[.]snakeyaml[.].*[.](Load|BaseConstructor|StandardConstructor)"))
                .check(DRIVER);
        assertThat(DRIVER.stream()
                        .flatMap(each -> each.getMethodCallsFromSelf().stream())
                        .filter(call -> call.getTargetOwner().isEquivalentTo(Caffeine.class))
                        .map(call -> call.getTarget().getName()))
                .isNotEmpty()
                .isSubsetOf(
                        "newBuilder",
                        "executor",
                        "maximumSize",
                        "maximumWeight",
                        "weigher",
                        "expireAfterWrite",
                        "build");
    }

    @Test
    void everyPackageIsNullMarked() {
        assertThat(DRIVER.stream().map(JavaClass::getPackage).distinct())
                .allSatisfy(each -> assertThat(each.isAnnotatedWith(NullMarked.class))
                        .as(each.getName())
                        .isTrue());
    }
}
