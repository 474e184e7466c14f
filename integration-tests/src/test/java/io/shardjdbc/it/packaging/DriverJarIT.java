package io.shardjdbc.it.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.ChildJvm;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;
import javax.xml.xpath.XPathExpressionException;
import javax.xml.xpath.XPathFactory;
import javax.xml.xpath.XPathNodes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.xml.sax.InputSource;

/** The packaged driver, with nothing but what its published POM brings, inside applications of several kinds. */
class DriverJarIT {
    private static final Path PUBLISHED_POM = Path.of("../driver/dependency-reduced-pom.xml");
    private static final Path OTHER_LIBRARIES = Path.of("target/other-libraries");

    @TempDir
    Path folder;

    @Test
    void staysUnderSixMegabytesWithAllThatItBrings() throws Exception {
        assertThat(driverJars().stream().mapToLong(jar -> jar.toFile().length()).sum())
                .isBetween(1_000_000L, 6_000_000L);
    }

    @Test
    void bringsOnlyInterfacesUnderOtherNamesThanOurs() throws Exception {
        assertThat(dependencies()).containsExactlyInAnyOrder("shard-rules", "slf4j-api", "jspecify");
        try (JarFile driver = new JarFile(jar("shard-driver").toFile())) {
            assertThat(driver.stream().map(JarEntry::getName).filter(name -> name.endsWith(".class")))
                    .isNotEmpty()
                    .allMatch(name -> name.startsWith("io/shardjdbc/"));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "snakeyaml-1.30.jar, org.yaml.snakeyaml.Yaml",
        "snakeyaml-2.2.jar, org.yaml.snakeyaml.Yaml",
        "snakeyaml-engine-2.3.jar, org.snakeyaml.engine.v2.api.Load",
        "guava-19.0.jar, com.google.common.hash.Hashing",
        "jsqlparser-4.3.jar, net.sf.jsqlparser.parser.CCJSqlParserUtil",
        "HikariCP-4.0.3.jar, com.zaxxer.hikari.HikariDataSource",
        "caffeine-2.9.3.jar, com.github.benmanes.caffeine.cache.Caffeine",
        "slf4j-api-1.7.36.jar, org.slf4j.LoggerFactory"
    })
    void runsBehindTheApplicationsOwnLibrary(String library, String libraryClass) throws Exception {
        List<Path> classPath = new ArrayList<>(List.of(OTHER_LIBRARIES.resolve(library), jar("h2")));
        classPath.addAll(driverJars());

        assertApplicationRuns(classPath, libraryClass);
    }

    /** Packed the careless way: of two files with one name, the list of JDBC drivers included, the first survives. */
    @Test
    void runsPackedIntoOneJar() throws Exception {
        List<Path> parts = new ArrayList<>(driverJars());
        parts.addAll(List.of(jar("h2"), OTHER_LIBRARIES.resolve("jsqlparser-4.3.jar")));
        Path single = folder.resolve("single.jar");
        Set<String> names = new HashSet<>();
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(single))) {
            out.setLevel(0);
            for (Path part : parts) {
                try (JarFile jar = new JarFile(part.toFile())) {
                    for (JarEntry entry : Collections.list(jar.entries())) {
                        if (names.add(entry.getName())) {
                            out.putNextEntry(new JarEntry(entry.getName()));
                            try (InputStream content = jar.getInputStream(entry)) {
                                content.transferTo(out);
                            }
                        }
                    }
                }
            }
        }

        assertApplicationRuns(List.of(single), "net.sf.jsqlparser.parser.CCJSqlParserUtil");
    }

    private void assertApplicationRuns(List<Path> jars, String libraryClass) throws IOException {
        Path config = Files.writeString(folder.resolve("shard.yaml"), """
                nodes:
                  db0: {url: "jdbc:h2:mem:db0"}
                  db1: {url: "jdbc:h2:mem:db1"}
                tables:
                  t: {key: id, rule: {type: mod, count: 4}}
                """);
        List<String> classPath =
                new ArrayList<>(jars.stream().map(Path::toString).toList());
        classPath.add("target/test-classes");
        try (ChildJvm application = ChildJvm.java(List.of(
                "-XX:TieredStopAtLevel=1",
                // The application's settings for its own pool are none of the driver's business.
                "-Dhikaricp.configurationFile=absent.properties",
                "-cp",
                String.join(File.pathSeparator, classPath),
                Application.class.getName(),
                "jdbc:shard:" + config,
                libraryClass))) {
            assertThat(application.awaitSuccess()).contains("sum 30");
        }
    }

    private static List<Path> driverJars() throws XPathExpressionException {
        return Stream.concat(Stream.of("shard-driver"), dependencies().stream())
                .map(DriverJarIT::jar)
                .toList();
    }

    private static List<String> dependencies() throws XPathExpressionException {
        String brought =
                "/*/*[local-name() = 'dependencies']/*[not(*[local-name() = 'scope'][. = 'test' or . = 'provided'])]"
                        + "/*[local-name() = 'artifactId']";
        List<String> names = new ArrayList<>();
        XPathFactory.newInstance()
                .newXPath()
                .evaluateExpression(
                        brought, new InputSource(PUBLISHED_POM.toUri().toString()), XPathNodes.class)
                .forEach(artifact -> names.add(artifact.getTextContent()));
        return names;
    }

    private static Path jar(String artifact) {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .map(Path::of)
                .filter(jar -> jar.getFileName().toString().matches(artifact + "-\\d.*\\.jar"))
                .findFirst()
                .orElseThrow(() -> new AssertionError(artifact + " is not on the class path as a jar"));
    }
}
