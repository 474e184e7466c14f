package io.shardjdbc.it.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.ShardConnection;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Sql;
import java.io.ByteArrayInputStream;
import java.io.StringReader;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.JDBCType;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.Random;
import java.util.TimeZone;
import javax.sql.rowset.serial.SerialClob;
import org.junit.jupiter.api.Test;

class ParameterTest extends SurfaceTest {
    private interface Setter {
        void set(PreparedStatement statement) throws SQLException;
    }

    @Test
    void aKeyIsFoundWhateverItsJavaType() throws Exception {
        written("id INT PRIMARY KEY");
        db.both("CREATE TABLE hashed (id INT PRIMARY KEY)");
        List<Setter> minusThree = List.of(
                s -> s.setByte(1, (byte) -3),
                s -> s.setShort(1, (short) -3),
                s -> s.setLong(1, -3),
                s -> s.setDouble(1, -3),
                s -> s.setFloat(1, -3),
                s -> s.setString(1, "-3"),
                s -> s.setBigDecimal(1, new BigDecimal("-3.0")),
                s -> s.setObject(1, BigInteger.valueOf(-3)),
                s -> s.setObject(1, "-3", Types.INTEGER),
                s -> s.setObject(1, -3L, Types.BIGINT),
                s -> s.setObject(1, new BigDecimal("-3.2"), Types.NUMERIC, 0),
                s -> s.setObject(1, -3, JDBCType.INTEGER),
                s -> s.setNull(1, Types.INTEGER));
        List<String> transcript = Transcript.assertSame(db, (connection, out) -> {
            for (String table : List.of("written", "hashed")) {
                Sql.update(connection, "INSERT INTO " + table + " VALUES (?)", -3);
                PreparedStatement find = connection.prepareStatement("SELECT id FROM " + table + " WHERE id = ?");
                for (Setter setter : minusThree) {
                    out.value(table + minusThree.indexOf(setter), () -> {
                        setter.set(find);
                        return find.executeQuery();
                    });
                }
            }
        });
        assertThat(transcript).contains("hashed2: [-3]");
    }

    @Test
    void aTimeKeyIsPlacedByTheValueThatIsStored() throws Exception {
        db.both("CREATE TABLE monthly (n INT, at " + (engine.isMySqlFamily() ? "DATETIME" : "TIMESTAMP")
                + " NOT NULL)");
        LocalDateTime late = LocalDateTime.of(2024, 1, 31, 23, 30);
        Calendar kiritimati = new GregorianCalendar(TimeZone.getTimeZone("Pacific/Kiritimati"));
        List<Setter> setters = List.of(
                s -> s.setObject(1, late),
                s -> s.setTimestamp(1, Timestamp.valueOf(late)),
                s -> s.setTimestamp(1, Timestamp.valueOf(late), kiritimati),
                s -> s.setString(1, "2024-01-31 23:30:00"),
                s -> s.setObject(1, "2024-01-31 23:30:00", Types.TIMESTAMP),
                s -> s.setObject(1, LocalDateTime.of(2024, 1, 31, 23, 59, 59, 999_999_999)));
        Transcript.assertSame(db, (connection, out) -> {
            for (Setter setter : setters) {
                int n = setters.indexOf(setter);
                PreparedStatement insert = connection.prepareStatement("INSERT INTO monthly VALUES (" + n + ", ?)");
                PreparedStatement find = connection.prepareStatement("SELECT n FROM monthly WHERE at = ? ORDER BY n");
                setter.set(insert);
                setter.set(find);
                out.value("insert " + n, insert::executeUpdate);
                out.value("find " + n, find::executeQuery);
            }
            ResultSet stored = connection.createStatement().executeQuery("SELECT at FROM monthly ORDER BY at");
            while (stored.next()) {
                LocalDateTime at = stored.getObject(1, LocalDateTime.class);
                out.value("by " + at, () -> Sql.rows(connection, "SELECT n FROM monthly WHERE at = ? ORDER BY n", at));
            }
        });
    }

    @Test
    void aStreamReachesEveryShard() throws Exception {
        written("id INT PRIMARY KEY, body TEXT, data " + (engine == Engine.POSTGRESQL ? "BYTEA" : "VARBINARY(20)"));
        Transcript.assertSame(db, (connection, out) -> {
            Sql.execute(connection, "INSERT INTO written (id) VALUES (1), (2)");
            PreparedStatement update = connection.prepareStatement("UPDATE written SET body = ?, data = ?");
            update.setCharacterStream(1, new StringReader("Zoë's \\ and more"), 7);
            update.setBinaryStream(2, new ByteArrayInputStream(new byte[] {0, '\'', -1, 9}), 3);
            out.value("count", update::executeUpdate);
        });
        db.assertSameTables("written");
    }

    @Test
    void aBatchKeepsValuesThatTheApplicationThenChanges() throws Exception {
        written("id INT PRIMARY KEY, at TIMESTAMP NULL");
        try (PreparedStatement insert = db.sharded().prepareStatement("INSERT INTO written VALUES (?, ?)")) {
            Timestamp reused = Timestamp.valueOf("2024-01-01 00:00:00");
            for (int id = 1; id <= 2; id++) {
                insert.setInt(1, id);
                insert.setTimestamp(2, reused);
                insert.addBatch();
                reused.setTime(Timestamp.valueOf("2025-01-01 00:00:00").getTime());
            }
            insert.executeBatch();
        }
        assertThat(Sql.column(db.sharded(), "SELECT EXTRACT(YEAR FROM at) FROM written ORDER BY id"))
                .containsExactly("2024", "2025");
    }

    @Test
    void lobsFollowTheirRowToAnotherNode() throws Exception {
        written(
                engine == Engine.POSTGRESQL
                        ? "id INT PRIMARY KEY, b OID, c OID"
                        : engine == Engine.H2
                                ? "id INT PRIMARY KEY, b BLOB, c CLOB"
                                : "id INT PRIMARY KEY, b LONGBLOB, c TEXT");
        byte[] content = new byte[1_200_000];
        new Random(1).nextBytes(content);
        Transcript.assertSame(db, (connection, out) -> {
            connection.setAutoCommit(false);
            PreparedStatement insert = connection.prepareStatement("INSERT INTO written VALUES (?, ?, ?)");
            for (int id = 1; id <= 2; id++) {
                insert.setInt(1, id);
                insert.setBlob(2, new ByteArrayInputStream(content));
                insert.setClob(3, new SerialClob(("text " + id).toCharArray()));
                insert.executeUpdate();
            }
            connection.commit();
            Sql.execute(connection, "UPDATE written SET id = 5 WHERE id = 2", "INSERT INTO written (id) VALUES (7)");
            ResultSet rows = connection.createStatement().executeQuery("SELECT b, c FROM written ORDER BY id");
            while (rows.next()) {
                Blob blob = rows.getBlob(1);
                Clob clob = rows.getClob(2);
                out.value(
                        "blob",
                        () -> blob == null
                                ? null
                                : List.of(
                                        blob.length(),
                                        Arrays.toString(blob.getBytes(3, 2)),
                                        Arrays.equals(blob.getBinaryStream().readAllBytes(), content)));
                out.value("clob", () -> clob == null ? null : clob.getSubString(1, (int) clob.length()));
            }
            connection.commit();
        });
    }

    @Test
    void lobsMadeByTheConnectionCanBeWrittenAndBound() throws Exception {
        boolean oids = engine == Engine.POSTGRESQL;
        written(oids ? "id INT PRIMARY KEY, b OID, c OID" : "id INT PRIMARY KEY, b BLOB, c TEXT");
        try (Connection connection = db.connect();
                PreparedStatement insert = connection.prepareStatement("INSERT INTO written VALUES (1, ?, ?)")) {
            connection.setAutoCommit(false);
            Blob blob = connection.createBlob();
            blob.setBinaryStream(1).write("bytes!".getBytes(UTF_8));
            blob.truncate(5);
            Clob clob = connection.createClob();
            clob.setCharacterStream(1).write("characters");
            clob.setString(1, "C");
            insert.setObject(1, blob);
            insert.setObject(2, clob);
            insert.executeUpdate();
            ResultSet row = connection.createStatement().executeQuery("SELECT b, c FROM written");
            assertThat(row.next()).isTrue();
            assertThat(row.getBlob(1).getBinaryStream()).hasContent("bytes");
            assertThat(row.getClob(2).getSubString(1, 10)).isEqualTo("Characters");
        }
    }

    @Test
    void theRouteOfAKeyIsOneStatementOnOneNode() throws Exception {
        assertThat(db.sharded().unwrap(ShardConnection.class).route("SELECT v FROM t WHERE id = ?", 3))
                .singleElement()
                .satisfies(step -> assertThat(step.node() + " " + step.sql())
                        .startsWith("db1")
                        .containsIgnoringCase("t_3"));
    }
}
