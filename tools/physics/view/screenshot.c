#include "screenshot.h"

#include <png.h>

#include <stdlib.h>

GLuint screenshot_framebuffer(viewport area, int samples) {
    const GLenum formats[2] = {GL_RGBA8, GL_DEPTH_COMPONENT24};
    const GLenum attachments[2] = {GL_COLOR_ATTACHMENT0, GL_DEPTH_ATTACHMENT};
    GLuint framebuffer, buffers[2];
    gl.GenFramebuffers(1, &framebuffer);
    gl.BindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    gl.GenRenderbuffers(2, buffers);
    for (int i = 0; i < 2; i++) {
        gl.BindRenderbuffer(GL_RENDERBUFFER, buffers[i]);
        gl.RenderbufferStorageMultisample(GL_RENDERBUFFER, samples, formats[i], area.width, area.height);
        gl.FramebufferRenderbuffer(GL_FRAMEBUFFER, attachments[i], GL_RENDERBUFFER, buffers[i]);
    }
    return framebuffer;
}

exit_code screenshot_write(GLuint framebuffer, viewport area, FILE *out) {
    const GLuint resolved = screenshot_framebuffer(area, 0);
    gl.BindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
    gl.BlitFramebuffer(0, 0, area.width, area.height, 0, 0, area.width, area.height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    gl.BindFramebuffer(GL_READ_FRAMEBUFFER, resolved);
    unsigned char *pixels = calloc((size_t)area.width * (size_t)area.height, 3);
    if (!pixels) {
        return command_fail(CODE_FAILED, "out of memory");
    }
    gl.PixelStorei(GL_PACK_ALIGNMENT, 1);
    gl.ReadPixels(0, 0, area.width, area.height, GL_RGB, GL_UNSIGNED_BYTE, pixels);
    const GLenum error = gl.GetError();
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)area.width,
                       .height = (png_uint_32)area.height,
                       .format = PNG_FORMAT_RGB};
    exit_code code = CODE_OK;
    if (error != GL_NO_ERROR) {
        code = command_fail(CODE_DISPLAY, "OpenGL could not draw the picture (error %#x)", error);
    } else if (!png_image_write_to_stdio(&image, out, 0, pixels, -3 * area.width, NULL)) { /* rows run upward */
        code = command_fail(CODE_OUTPUT, "cannot write the picture: %s", image.message);
    }
    free(pixels);
    return code;
}
