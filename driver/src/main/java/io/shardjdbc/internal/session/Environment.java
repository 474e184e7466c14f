package io.shardjdbc.internal.session;

import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.node.Settings;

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

    /** With a variable that affects neither the syntax nor the schema changed, as SET LOCAL would. */
    Environment with(String variable, String value) {
        return new Environment(lasting, effective.with(variable, value, effective.schema()), syntax, lastingSyntax);
    }

    Environment withoutLocal() {
        return effective.equals(lasting) ? this : new Environment(lasting, lasting, lastingSyntax, lastingSyntax);
    }
}
