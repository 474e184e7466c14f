/** The built-in rules. Placement is a stored format: nothing here may depend on the JVM's zone, locale or Unicode version. */
@NullMarked
package io.shardjdbc.internal.rules;

import org.jspecify.annotations.NullMarked;
