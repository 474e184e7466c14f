/**
 * What {@code transfer} and {@code admin} share with whoever runs them: the {@link ClusterLogin} that goes in, and the
 * progress, findings and wording that come out. Uses the driver; knows no command line and no terminal.
 */
@NullMarked
package io.shardjdbc.internal.tool;

import org.jspecify.annotations.NullMarked;
