package io.shardjdbc.internal.rules;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.rules.TextFold;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class TextFoldTest {
    /** If this fails, stored rows would be looked for on other shards. Restore the table; never change the sum. */
    @ParameterizedTest
    @CsvSource({
        "STANDARD, 5483769",
        "GENERAL, 1007169570",
        "LATIN1, 1461598727",
        "UCA_400, 1879513151",
        "UCA_520, 2812591257",
        "UCA_900, 1840570301",
        "UCA_1400, 4193307443"
    })
    void aFoldNeverChanges(TextFold fold, long sum) {
        int[] all = IntStream.rangeClosed(0, Character.MAX_CODE_POINT)
                .filter(c -> c < 0xD800 || c > 0xDFFF)
                .toArray();
        CRC32 crc = new CRC32();
        crc.update(fold.apply(new String(all, 0, all.length)).getBytes(UTF_16LE));
        assertThat(crc.getValue()).isEqualTo(sum);
    }

    @ParameterizedTest
    @EnumSource(names = "EXACT", mode = EnumSource.Mode.EXCLUDE)
    void theShortCutForAsciiAgreesWithTheTable(TextFold fold) {
        int[] printable = IntStream.rangeClosed(' ', '~').toArray();
        String ascii = new String(printable, 0, printable.length);
        assertThat(fold.apply(ascii)).isEqualTo(FoldTable.of(fold).apply(ascii));
    }

    @ParameterizedTest
    @EnumSource(names = "EXACT", mode = EnumSource.Mode.EXCLUDE)
    void caseAccentsAndTrailingSpacesFoldAway(TextFold fold) {
        assertThat(fold.apply(" JosÉ  ")).isEqualTo(" jose");
        assertThat(fold.apply("北京")).isNotEqualTo(fold.apply("上海"));
    }

    @Test
    void eachFamilyHasItsOwnEquals() {
        assertThat(TextFold.GENERAL.apply("ß")).isEqualTo("s");
        assertThat(TextFold.UCA_400.apply("ß")).isEqualTo("ss");
        assertThat(TextFold.GENERAL.apply("🍣")).isEqualTo(TextFold.GENERAL.apply("🍺"));
        assertThat(TextFold.UCA_900.apply("🍣")).isNotEqualTo(TextFold.UCA_900.apply("🍺"));
        assertThat(TextFold.UCA_900.apply("𝐀Æ")).isEqualTo("aae");
    }

    @Test
    void onlyCollationsWithATableAreCovered() {
        assertThat(TextFold.ofMySqlCollation("utf8mb4_0900_ai_ci")).contains(TextFold.UCA_900);
        assertThat(TextFold.ofMariaDbCollation("utf8mb4_0900_ai_ci")).contains(TextFold.UCA_1400);
        assertThat(TextFold.ofMySqlCollation("gbk_bin")).contains(TextFold.STANDARD);
        assertThat(TextFold.ofMySqlCollation("utf8mb4_turkish_ci")).isEmpty();
        assertThat(TextFold.ofMySqlCollation("utf8mb4_de_pb_0900_ai_ci")).isEmpty();
        assertThat(TextFold.ofMySqlCollation("cp1251_general_ci")).isEmpty();
    }
}
