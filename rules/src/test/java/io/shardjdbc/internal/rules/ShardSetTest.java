package io.shardjdbc.internal.rules;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.shardjdbc.rules.Rule;
import io.shardjdbc.rules.ShardSet;
import java.util.BitSet;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ShardSetTest {
    @Test
    void unionsAndIntersectionsAgreeWithBitSets() {
        Random random = new Random(1);
        for (int round = 0; round < 500; round++) {
            ShardSet set = ShardSet.none();
            BitSet expected = new BitSet();
            for (int step = 0; step < 8; step++) {
                BitSet bits = BitSet.valueOf(new long[] {random.nextLong() >>> 40});
                if (random.nextBoolean()) {
                    set = set.union(ShardSet.of(bits.stream()));
                    expected.or(bits);
                } else {
                    set = set.intersect(ShardSet.of(bits.stream()));
                    expected.and(bits);
                }
            }
            assertThat(set.toArray()).isEqualTo(expected.stream().toArray());
            assertThat(set).isEqualTo(ShardSet.of(expected.stream()));
            for (int shard = -1; shard < 26; shard++) {
                assertThat(set.contains(shard)).isEqualTo(shard >= 0 && expected.get(shard));
            }
        }
    }

    @Test
    void anOpenSetHasNoEndUntilItIsCut() {
        ShardSet open = ShardSet.range(3, Integer.MAX_VALUE);
        assertThat(open.isBounded()).isFalse();
        assertThatIllegalStateException().isThrownBy(open::toArray);
        assertThat(open.union(ShardSet.range(0, 2)).isAll()).isTrue();
        assertThat(open.intersect(ShardSet.range(0, 3)).only()).isEqualTo(3);
    }

    @Test
    void noShardIsTheEmptySet() {
        assertThat(ShardSet.of(Rule.NO_SHARD).isEmpty()).isTrue();
    }
}
