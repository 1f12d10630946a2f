/* Quoting for a POSIX shell. */
#include "support/shell.h"

#include <ctype.h>

void pl_shell_quote(PlBuf *out, PlStr word)
{
    bool is_plain = word.len != 0;
    for (size_t i = 0; i < word.len; i++)
        is_plain &= isalnum((unsigned char)word.data[i]) ||
                    (word.data[i] && strchr("_-+=.,:/@", word.data[i]));
    if (is_plain) {
        pl_buf_add(out, word);
        return;
    }
    pl_buf_char(out, '\'');
    for (size_t i = 0; i < word.len; i++)
        pl_buf_add(out, word.data[i] == '\'' ? pl_str("'\\''") : pl_str_of(word.data + i, 1));
    pl_buf_char(out, '\'');
}
