package io.shardjdbc.internal.rows;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class ValueFileTest {
    private static final Columns COLUMNS =
            Columns.of(ResultColumn.of("id", Types.BIGINT), ResultColumn.of("name", Types.VARCHAR));

    @Test
    void keepsEveryValueAndItsClass() throws SQLException {
        Object[] row = {
            null,
            "Zoë 😀",
            new byte[] {0, -1},
            true,
            (byte) -1,
            (short) 2,
            Integer.MIN_VALUE,
            Long.MIN_VALUE,
            Long.MAX_VALUE,
            -0.0f,
            Double.NaN,
            BigInteger.TWO.pow(70),
            new BigDecimal("-1.500"),
            new UUID(-1, 1),
            LocalDateTime.MIN,
            OffsetDateTime.MAX,
            Duration.ofHours(-838),
            Timestamp.valueOf("1969-12-31 23:59:59.000000001"),
            new Integer[][] {{1, null}},
            Map.of("k", "v")
        };
        try (ValueFile file = new ValueFile()) {
            file.add(row);
            assertThat(file.reader().next()).isEqualTo(row);
        }
    }

    @Test
    void readsAnyRowOfMoreThanMemoryHolds() throws SQLException {
        try (ValueFile file = new ValueFile()) {
            for (int i = 0; i < 50_000; i++) {
                file.add(new Object[] {i, "x".repeat(i % 200)});
            }
            assertThat(file.bytes()).isGreaterThan(4_000_000);
            ValueFile.Reader reader = file.reader();
            for (int i : new Random(1).ints(500, 0, 50_000).toArray()) {
                assertThat(reader.get(i)).containsExactly(i, "x".repeat(i % 200));
            }
        }
    }

    @Test
    void refusesAClassThatItCannotGiveBack() {
        assertThatThrownBy(() -> new ValueFile().add(new Object[] {new Random(1)}))
                .isInstanceOf(SQLException.class)
                .hasMessageContaining("java.util.Random");
    }

    @Test
    void opensTheFirstFormatVersion() throws SQLException {
        ResultSet rows = StoredRows.fromBytes(HexFormat.of()
                        .parseHex(
                                "0204080469640800080008000804696409080c424947494e54081c6a6176612e6c616e672e4c6f6e6700000004"
                                        + "6008086e616d6508000800080008086e616d6518080e5641524348415208206a6176612e6c616e672e53747269"
                                        + "6e67000000044002020e04140e0804c3a9"))
                .resultSet();
        assertThat(rows.next()).isTrue();
        assertThat(List.of(rows.getObject("ID"), rows.getObject("name"))).containsExactly(7L, "é");
        assertThat(rows.next()).isFalse();
    }

    @Test
    void truncatedBytesAreAnError() throws SQLException {
        byte[] bytes = StoredRows.of(COLUMNS, List.of(List.of(7L, "é"))).toBytes();
        for (int length = 0; length < bytes.length; length++) {
            byte[] cut = Arrays.copyOf(bytes, length);
            assertThatThrownBy(() -> StoredRows.fromBytes(cut)).isInstanceOf(SQLException.class);
        }
    }
}
