/**
 * The {@code adopt} command. It checks with {@code verify}, and leaves the recording to the catalog.
 */
@NullMarked
package io.shardjdbc.internal.cli.adopt;

import org.jspecify.annotations.NullMarked;
