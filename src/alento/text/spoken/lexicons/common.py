"""Names that are the same in every language."""

PRODUCTS = """
    v, python, ubuntu, debian, fedora, linux, android, ios, ipados, macos, windows, java, node, php, ruby, perl, rust,
    django, firefox, chrome, safari, bluetooth, usb, hdmi, http, tls, gpt, firmware
"""
CODES = "pin, puk, otp, cvv, cvc, iban, isbn, imei"
