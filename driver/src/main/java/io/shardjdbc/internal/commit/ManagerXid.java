package io.shardjdbc.internal.commit;

import java.util.HexFormat;
import javax.transaction.xa.Xid;

/** A transaction manager's name for a transaction, as text that can be stored: {@code FORMAT:GLOBAL:BRANCH}, in hex. */
public record ManagerXid(String text) implements Xid {
    private static final HexFormat HEX = HexFormat.of();

    public static ManagerXid of(Xid xid) {
        return new ManagerXid(String.join(
                ":",
                HEX.toHexDigits(xid.getFormatId()),
                HEX.formatHex(xid.getGlobalTransactionId()),
                HEX.formatHex(xid.getBranchQualifier())));
    }

    private String part(int index) {
        return text.split(":", -1)[index];
    }

    @Override
    public int getFormatId() {
        return HexFormat.fromHexDigits(part(0));
    }

    @Override
    public byte[] getGlobalTransactionId() {
        return HEX.parseHex(part(1));
    }

    @Override
    public byte[] getBranchQualifier() {
        return HEX.parseHex(part(2));
    }
}
