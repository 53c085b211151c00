"""What an issuer has signed: the chip's files and digital seals, and whom a unit trusts."""
