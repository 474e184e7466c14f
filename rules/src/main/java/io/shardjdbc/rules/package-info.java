/**
 * The arithmetic that sends a key to a shard. Start reading at {@link io.shardjdbc.rules.Rule}.
 * Placement is a stored format: nothing here may depend on the JVM's zone, locale or Unicode
 * version, and nothing here knows JDBC.
 */
@NullMarked
package io.shardjdbc.rules;

import org.jspecify.annotations.NullMarked;
