@echo off
rem The headroom command of the desktop app: Electron runs it as plain Node. Add this folder to your PATH.
setlocal
set ELECTRON_RUN_AS_NODE=1
"%~dp0..\..\headroom-cli.exe" "%~dp0..\app\dist\main\cli.js" %*
