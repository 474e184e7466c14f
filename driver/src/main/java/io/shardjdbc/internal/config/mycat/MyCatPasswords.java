package io.shardjdbc.internal.config.mycat;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.spec.X509EncodedKeySpec;
import java.sql.SQLException;
import java.util.Base64;
import javax.crypto.Cipher;

/** Opens the passwords that {@code usingDecrypt} marks. The key is public and the same everywhere: they are only obscured. */
final class MyCatPasswords {
    private static final String KEY = "MFwwDQYJKoZIhvcNAQEBBQADSwAwSAJBAKHGwq7q2RmwuRgKxBypQHw0mYu4BQZ3eMsTrdK8E6igRcxs"
            + "obUC7uT0SoxIjl1WveWniCASejoQtn/BY6hVKWsCAwEAAQ==";

    private MyCatPasswords() {}

    /** An obscured password holds its {@code owner}, such as {@code 0:user}, then a colon and the password. */
    static String open(String password, String usingDecrypt, String owner, XmlElement element) throws SQLException {
        if (!usingDecrypt.equals("1") && !usingDecrypt.equalsIgnoreCase("true")) {
            return password;
        }
        String opened;
        try {
            Cipher cipher = Cipher.getInstance("RSA/ECB/PKCS1Padding");
            X509EncodedKeySpec key = new X509EncodedKeySpec(Base64.getDecoder().decode(KEY));
            cipher.init(Cipher.DECRYPT_MODE, KeyFactory.getInstance("RSA").generatePublic(key));
            opened = new String(cipher.doFinal(Base64.getMimeDecoder().decode(password)), UTF_8);
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw element.error("usingDecrypt is set, but the password is not one that MyCat's tool encrypted");
        }
        if (!opened.startsWith(owner + ":")) {
            throw element.error("its password was encrypted for another host or user than " + owner);
        }
        return opened.substring(owner.length() + 1).split(":", -1)[0];
    }
}
