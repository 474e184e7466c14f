package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.schema.SchemaChanges.DdlStep;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * A statement about something that every node needs, such as a type, an extension or a function. The default node judges
 * it. Another node may lack a table that it mentions, and then no shard there can need it either.
 *
 * @param needsAutocommit as for ANALYZE of everything, which locks catalogs that all databases of a server share. In a
 *     transaction it would wait for itself on the second node, so there only the default node runs it.
 */
record EveryNode(Tokens tokens, boolean needsAutocommit) implements Command {

    @Override
    public List<DdlStep> steps(Databases databases) {
        Layout layout = databases.layout();
        List<DdlStep> steps = new ArrayList<>(List.of(new DdlStep(layout.defaultNode(), tokens.sql())));
        layout.otherNodes().forEach(node -> steps.add(new DdlStep(node, tokens.sql())));
        return steps;
    }

    @Override
    public void run(RunningDdl change) throws SQLException {
        for (DdlStep step : steps(change.databases)) {
            if (step.node() == change.layout.defaultNode()) {
                change.run(step);
            } else if (!(needsAutocommit && change.atomic)) {
                change.runIfThere(step);
            }
        }
        for (TableLayout table : tokens.is(0, "GRANT") ? change.layout.tables() : List.<TableLayout>of()) {
            change.databases.shareIdentity(table);
        }
        change.announce();
    }
}
