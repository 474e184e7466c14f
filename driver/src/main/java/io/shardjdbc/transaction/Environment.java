package io.shardjdbc.transaction;

import io.shardjdbc.dialect.Syntax;
import io.shardjdbc.node.Settings;

/**
 * What SET statements have made of a session.
 *
 * @param lasting the settings that outlive the transaction
 * @param effective those with SET LOCAL applied
 */
record Environment(Settings lasting, Settings effective, Syntax syntax, Syntax lastingSyntax) {
    static Environment initial(Syntax syntax) {
        return new Environment(Settings.NONE, Settings.NONE, syntax, syntax);
    }

    Environment withoutLocal() {
        return effective.equals(lasting) ? this : new Environment(lasting, lasting, lastingSyntax, lastingSyntax);
    }
}
