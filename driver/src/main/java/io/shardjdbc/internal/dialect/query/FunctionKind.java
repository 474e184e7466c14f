package io.shardjdbc.internal.dialect.query;

/** How far a function's result depends on where and when it runs. Later constants depend on more. */
public enum FunctionKind {
    /** Its arguments decide. */
    PURE,
    /** It has one value for a whole statement, from the clock or the session, on any node. */
    STABLE,
    /** Each call may differ, but any node will do. */
    RANDOM,
    /** It needs all of a group's rows. */
    AGGREGATE,
    /** It may read or change what only the default node has, or be anything else: nothing about it is proven. */
    UNPROVEN
}
