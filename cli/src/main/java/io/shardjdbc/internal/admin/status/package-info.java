/**
 * The state of a cluster. Start reading at {@link StatusSurvey}. It only reads, through {@code transfer.bulk}, and
 * reports a node that is down instead of failing on it.
 */
@NullMarked
package io.shardjdbc.internal.admin.status;

import org.jspecify.annotations.NullMarked;
