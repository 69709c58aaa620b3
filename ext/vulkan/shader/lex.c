#include "lex.h"

gchar *
lex_blank_comments (const gchar *text)
{
  gchar *bare = g_strdup (text);

  for (gchar *at = bare; (at = strchr (at, '/'));) {
    const gchar *end = at + 1;
    if (at[1] == '/') {
      end = strchrnul (at, '\n');
    } else if (at[1] == '*') {
      end = strstr (at + 2, "*/");
      end = end ? end + 2 : strchr (at, '\0');
    } else {
      at++;
    }
    for (; at < end; at++)
      *at = *at == '\n' ? '\n' : ' ';
  }
  return bare;
}

gsize
lex_identifier_length (const gchar *text)
{
  gsize length = 0;

  if (g_ascii_isdigit (*text))
    return 0;
  /* WGSL's identifiers are Unicode. */
  while (g_ascii_isalnum (text[length]) || text[length] == '_' || (guchar) text[length] >= 0x80)
    length++;
  return length;
}
