; Inno Setup's recipe for the Windows installer. make.py runs it, and writes file-types.iss.
#define Root SourcePath + "\..\.."

[Setup]
AppId=Fitscope
AppName=Fitscope
AppVersion={#Version}
DefaultDirName={autopf}\Fitscope
; Many people may not install for everyone on their work computer.
PrivilegesRequired=lowest
PrivilegesRequiredOverridesAllowed=dialog
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
ChangesAssociations=yes
DisableProgramGroupPage=yes
SetupIconFile={#Root}\build\fitscope.ico
UninstallDisplayIcon={app}\fitscope.exe
OutputDir={#Root}\dist
SolidCompression=yes
WizardStyle=modern

[Tasks]
Name: desktopicon; Description: "{cm:CreateDesktopIcon}"; Flags: unchecked

[InstallDelete]
; Libraries of an older version must not mix with these.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "{#Root}\dist\fitscope\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\Fitscope"; Filename: "{app}\fitscope.exe"
Name: "{autodesktop}\Fitscope"; Filename: "{app}\fitscope.exe"; Tasks: desktopicon

[Registry]
#include Root + "\build\file-types.iss"

[Run]
Filename: "{app}\fitscope.exe"; Description: "{cm:LaunchProgram,Fitscope}"; Flags: nowait postinstall skipifsilent

[UninstallDelete]
Type: filesandordirs; Name: "{localappdata}\Fitscope\kernels"
