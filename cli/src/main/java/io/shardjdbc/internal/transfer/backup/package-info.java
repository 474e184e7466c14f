/**
 * Backup and restore. Start reading at {@link Backup}. A restore is an import whose source is a {@link BackupSource}, so a
 * backup holds the cluster as one plain database, and nothing that is derived from a layout.
 */
@NullMarked
package io.shardjdbc.internal.transfer.backup;

import org.jspecify.annotations.NullMarked;
