package io.shardjdbc.internal.config;

import io.shardjdbc.internal.rules.CalendarRule;
import io.shardjdbc.rules.Rule;
import java.util.List;

/** Where the rows of a table live. */
public sealed interface TablePlacement {
    /** The names of the nodes that the table may use, in order. */
    List<String> nodes();

    /**
     * Split by a key. A node may be listed more than once, which gives it more shards.
     *
     * @param ruleDescription the rule in canonical words, map contents included, for the layout record
     */
    record Sharded(String key, Rule rule, String ruleDescription, List<String> nodes, ShardNames names)
            implements TablePlacement {
        public Sharded {
            nodes = List.copyOf(nodes);
        }

        public String nodeOf(int shard) {
            return nodes.get(shard == CalendarRule.UNDATED ? 0 : shard % nodes.size());
        }
    }

    /** A full copy on each node. */
    record Broadcast(List<String> nodes) implements TablePlacement {
        public Broadcast {
            nodes = List.copyOf(nodes);
        }
    }

    /** All rows on one node. */
    record Whole(String node) implements TablePlacement {
        @Override
        public List<String> nodes() {
            return List.of(node);
        }
    }
}
