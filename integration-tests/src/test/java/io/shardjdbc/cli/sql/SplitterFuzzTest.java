package io.shardjdbc.cli.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.tool.StatementSplitter;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SplitterFuzzTest {
    private static final String[] PIECES =
            ("SELECT |CREATE FUNCTION |BEGIN |ATOMIC |CASE |END |\nDELIMITER //\n|\nDELIMITER ;\n"
                            + "|//\n|;|;\n|\n|'|\"|`|\\|$$|$a$|/*|*/|-- |#|(|)|1|.|x")
                    .split("\\|", -1);

    /** Only the version and the rules for quotes and backslashes bear on where a statement ends. */
    private static Syntax syntax(Dialect dialect) {
        int version = switch (dialect) {
            case MYSQL -> 80400;
            case MARIADB -> 101100;
            case POSTGRESQL, H2 -> 0;
        };
        boolean mySql = version > 0;
        return new Syntax(
                dialect,
                version,
                Syntax.Folding.NONE,
                false,
                mySql,
                mySql,
                !mySql,
                !mySql,
                mySql,
                false,
                Syntax.NullOrder.LOW);
    }

    @ParameterizedTest
    @EnumSource(Dialect.class)
    void anyScriptIsCutIntoPiecesOfItself(Dialect dialect) throws SQLException {
        Random random = new Random(1);
        Syntax syntax = syntax(dialect);
        for (int i = 0; i < 3000; i++) {
            String script = random.ints(1 + random.nextInt(20), 0, PIECES.length)
                    .mapToObj(at -> PIECES[at])
                    .collect(Collectors.joining());
            StatementSplitter splitter = new StatementSplitter();
            List<StatementSplitter.Found> found = new ArrayList<>();
            for (String line : script.lines().toList()) {
                found.addAll(splitter.add(line + "\n", syntax));
            }
            splitter.rest(syntax).ifPresent(found::add);
            assertThat(found)
                    .allSatisfy(each -> assertThat(script).contains(each.sql().strip()));
        }
    }
}
