/**
 * Introduces the driver to frameworks, so that a {@code jdbc:shard:} URL is all that they need. Each class is loaded
 * only by its own framework; nothing else in the driver may refer to one, since the framework may be absent.
 */
@NullMarked
package io.shardjdbc.internal.integration;

import org.jspecify.annotations.NullMarked;
