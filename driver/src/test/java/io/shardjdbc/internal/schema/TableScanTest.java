package io.shardjdbc.internal.schema;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.sql.Syntaxes;
import java.sql.SQLException;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableScanTest {
    /** A table that is written has an exclamation mark. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            SELECT users, a.orders FROM a, public.b x JOIN c ON c.id = x.id, d WHERE e IN (SELECT 1 FROM f) | a b c d f
            SELECT * FROM (a JOIN b USING (id)), LATERAL (SELECT 1 FROM ONLY c) s, unnest(x) u             | a b c
            INSERT INTO a (x) SELECT x FROM b; UPDATE c SET x = 1; DELETE FROM d; TRUNCATE TABLE e          | a! b c! d! e!
            INSERT IGNORE a VALUES (1); REPLACE INTO b VALUES (replace(x, 'y', 'z'))                        | a! b!
            SELECT x INTO total FROM a FOR UPDATE                                                           | a
            f() RETURNS TABLE (users int) AS $$ BEGIN EXECUTE 'SELECT 1 FROM a'; END $$                     | a
            IF NEW.x IS DISTINCT FROM OLD.x THEN NEW.y := extract(year FROM NEW.z); END IF                  | ~~
            RAISE EXCEPTION 'cannot delete from users'                                                      | ~~
            """)
    void findsTheTablesThatCodeReadsAndWrites(String code, String tables) throws SQLException {
        assertThat(new StoredCode(code, Syntaxes.defaults(Dialect.POSTGRESQL))
                        .uses().stream()
                                .map(use -> use.table().name() + (use.writes() ? "!" : ""))
                                .collect(Collectors.joining(" ")))
                .isEqualTo(tables);
    }
}
